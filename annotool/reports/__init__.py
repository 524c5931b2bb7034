"""Results, the blocks that they show as, and the renderers of those blocks."""
