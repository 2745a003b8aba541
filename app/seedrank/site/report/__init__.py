"""Renders the static HTML report."""
