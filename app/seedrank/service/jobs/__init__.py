"""Holds the jobs of `service`, which own its transactions and locks."""
