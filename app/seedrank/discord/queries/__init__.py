"""Holds the queries of `discord`."""
