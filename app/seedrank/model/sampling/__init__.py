"""Runs Stan until a fit passes its gates."""
