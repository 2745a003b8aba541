"""The records, settings, wording and processes that every package shares."""
