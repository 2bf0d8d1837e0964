"""Layloom."""
