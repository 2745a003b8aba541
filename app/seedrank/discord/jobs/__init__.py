"""Holds the jobs of `discord`, which own its transactions and locks."""
