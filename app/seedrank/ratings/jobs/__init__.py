"""The jobs of `ratings`, which own its transactions and locks."""
