"""Writes the static report, and serves it with the live pages and the API."""
