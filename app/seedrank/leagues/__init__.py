"""Decides which races and entries count, and why the others do not."""
