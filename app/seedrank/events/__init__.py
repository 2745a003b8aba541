"""Points tables, brackets and pods."""
