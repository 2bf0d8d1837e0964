"""Scores for models and their results."""
