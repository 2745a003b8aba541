"""Posts each race's result to a webhook, and keeps the messages true."""
