"""Turns a posterior into rows to publish."""
