"""Judges whether a sequence is as random as claimed."""
