"""The queries of `people`."""
