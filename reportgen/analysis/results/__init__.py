"""From estimates to what a report says: verdicts, comparisons, curves, slices and notes."""
