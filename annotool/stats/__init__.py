"""Matrix: arrays in, numbers out."""
