"""Decides single and double elimination, with no I/O."""
