"""Calls several subjects in turn: `serve`, `run`, `status` and the demo."""
