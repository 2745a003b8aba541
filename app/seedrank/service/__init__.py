"""Calls several subjects in turn, for `serve`, `run`, `status` and the demo."""
