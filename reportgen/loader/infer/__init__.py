"""From inputs and options to a plan. `rules` lists every guess; none changes the data."""
