"""Checks, comparisons, backtests and their baselines. Takes values, returns rows."""
