"""Reads what the public may see, and says at which addresses and in which fields it is shown."""
