"""The queries that several subjects share."""
