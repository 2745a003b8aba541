"""Holds the connections, locks, tables, views, backups and shared queries."""
