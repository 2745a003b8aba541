"""Clusters of careers, where joining, leaving and taking part are data (Stival, Bernardi, Cattelan, Dellaportas)."""
