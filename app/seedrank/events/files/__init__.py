"""Reads an event's entrants and results from files."""
