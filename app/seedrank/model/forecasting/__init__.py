"""Works out the odds of a race from a fit's draws."""
