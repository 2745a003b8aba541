"""The queries of `ratings`."""
