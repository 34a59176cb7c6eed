"""Checks that return findings. All but `native`, `fresh` and `remote` also run in the browser."""
