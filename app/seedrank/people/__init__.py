"""Corrections, erasure and the masking of hidden names."""
