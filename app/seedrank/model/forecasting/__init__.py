"""Odds of a race, from draws."""
