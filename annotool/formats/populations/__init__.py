"""Files to draw samples from. The drawn records go back out as they came in."""
