"""Audio and pictures: checking the files, removing their metadata, and making items of them."""
