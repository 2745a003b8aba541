"""Loads results from organisers' files and published sheets."""
