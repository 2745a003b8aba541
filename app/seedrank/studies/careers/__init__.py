"""Clusters careers, taking joining, leaving and taking part as data (Stival, Bernardi, Cattelan, Dellaportas)."""
