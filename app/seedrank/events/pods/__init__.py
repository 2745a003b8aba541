"""Decides round-robin pods, standings and pairings, with no I/O."""
