"""Estimates the chance of surviving many rounds on a stock of lives."""
