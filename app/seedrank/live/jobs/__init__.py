"""The jobs of `live`, which own its transactions and locks."""
