"""The public functions, one per command. `matchproof.__all__` lists them."""
