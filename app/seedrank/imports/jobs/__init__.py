"""The jobs of `imports`, which own its transactions and locks."""
