"""Checks, compares and backtests models. Everything here takes values and returns rows."""
