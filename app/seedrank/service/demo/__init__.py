"""A simulated community with known skills, served as the two sites on loopback."""
