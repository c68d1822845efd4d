"""Textbook intervals and tests. Nothing here knows of classifiers."""
