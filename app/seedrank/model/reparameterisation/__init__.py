"""Finds coordinates in which a posterior is near standard normal. They set what a fit costs, never what it finds."""
