"""Holds the jobs of `scrape`, which own its transactions and locks."""
