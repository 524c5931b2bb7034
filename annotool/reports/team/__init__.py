"""The results of assigning, following, packing and merging the work."""
