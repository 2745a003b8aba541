"""Follows open rooms, and works out their odds."""
