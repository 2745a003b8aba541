"""The queries of `events`."""
