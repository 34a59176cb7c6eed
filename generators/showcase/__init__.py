"""Training recipes for our own models. Not part of the installed package."""
