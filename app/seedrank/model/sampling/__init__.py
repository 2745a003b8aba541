"""Running Stan until a fit passes its gates."""
