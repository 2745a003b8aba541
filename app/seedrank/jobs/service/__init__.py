"""Running unattended, and looking after an installation."""
