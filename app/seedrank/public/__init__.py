"""What the public may read, as typed rows."""
