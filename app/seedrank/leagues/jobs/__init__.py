"""Holds the jobs of `leagues`, which own its transactions and locks."""
