"""Answering questions from what is stored."""
