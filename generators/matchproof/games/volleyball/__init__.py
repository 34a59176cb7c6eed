"""Two players keep a ball off their half of the floor."""
