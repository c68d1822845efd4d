"""What every stage works on: tables, their columns, and how labels, numbers and lists are written in cells."""
