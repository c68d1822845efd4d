"""From tallies to each metric's value and interval, and to the gaps between models."""
