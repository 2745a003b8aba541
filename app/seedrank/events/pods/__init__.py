"""Round-robin pods, standings and pairings."""
