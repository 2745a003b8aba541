"""Runs tournaments: points tables, brackets and pods."""
