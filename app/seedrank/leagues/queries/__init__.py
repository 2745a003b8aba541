"""Holds the queries of `leagues`."""
