"""Long inputs. Only the columns in use are read, and past a size the rows stream instead of being held.

A stream is first surveyed into a small table of witnesses: a sample, and a row for every label and extreme
value. The loader decides on those as it would on the whole, and the parts are then read once per pass.
"""
