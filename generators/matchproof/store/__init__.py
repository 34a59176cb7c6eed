"""Schemas; reading, writing, hashing and signing."""
