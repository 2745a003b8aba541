"""Registers the commands `event`, `gauntlet`, `audit` and `careers`."""

from importlib import import_module

for module in ("event", "gauntlet", "audit", "careers"):
    import_module(f"{__name__}.{module}")
