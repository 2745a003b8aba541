"""Connections, locks, tables, views and backups."""
