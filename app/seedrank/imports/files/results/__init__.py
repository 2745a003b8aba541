"""Reads results files: which column is which, the layouts, their races, and the mistakes that stop an import."""
