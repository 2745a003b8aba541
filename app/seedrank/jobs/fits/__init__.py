"""Fitting, publishing and judging models."""
