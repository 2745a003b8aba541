"""Defines the commands `event`, `gauntlet`, `audit` and `careers`."""
