"""The role of each column in one table. `layout.find_layouts` is the way in."""
