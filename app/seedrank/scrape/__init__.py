"""Keeps stored races and seeds in step with racetime.gg and maprando.com."""
