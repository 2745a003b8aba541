"""Refits, publishes, predicts and evaluates."""
