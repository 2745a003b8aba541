"""Holds the queries that several subjects share."""
