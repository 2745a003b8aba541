"""The audit, careers and the gauntlet."""
