"""Describes the models, samples them, and turns their draws into summaries and forecasts."""
