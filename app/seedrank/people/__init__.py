"""Applies corrections, erases deleted accounts and masks hidden names."""
