"""Keeps the names of hidden racers and deleted accounts out of everything that is shown."""
