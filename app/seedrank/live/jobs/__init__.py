"""Holds the jobs of `live`, which own its transactions and locks."""
