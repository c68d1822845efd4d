"""The terms of use. They change the rows before any is tallied, so every later figure and test holds under them."""
