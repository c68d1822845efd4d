"""The first pass: from rows to sums that add up, however the rows are cut."""
