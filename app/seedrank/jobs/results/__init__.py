"""One Discord message for each counted race."""
