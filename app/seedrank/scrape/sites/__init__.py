"""Reads the two sites into records."""
