"""Holds the studies of a league's results: the audit, careers and the gauntlet."""
