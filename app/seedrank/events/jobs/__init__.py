"""The jobs of `events`, which own its transactions and locks."""
