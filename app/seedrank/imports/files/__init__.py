"""Reads users' files in steps: cells, then a table under its header, then values, then checks."""
