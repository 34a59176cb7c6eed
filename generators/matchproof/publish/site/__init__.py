"""The pages that every site has."""
