"""The queries of `imports`."""
