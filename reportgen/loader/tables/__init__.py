"""What every stage works on: tables, their columns, and how names, labels and numbers are written."""
