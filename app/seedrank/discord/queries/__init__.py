"""The queries of `discord`."""
