"""The ground: errors, files, JSON, keys, signatures and statistics. It knows nothing of lanes."""
