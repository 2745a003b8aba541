"""Holds the jobs of `people`, which own its transactions and locks."""
