"""The static report, and the website that serves it."""
