"""Holds the queries of `people`."""
