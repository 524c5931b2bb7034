"""Everything that annotool exports. A file appears whole or not at all."""
