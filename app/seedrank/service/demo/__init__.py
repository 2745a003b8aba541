"""Simulates a community with known skills, and serves it as the two sites on loopback."""
