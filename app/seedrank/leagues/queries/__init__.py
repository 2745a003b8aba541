"""The queries of `leagues`."""
