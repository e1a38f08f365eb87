"""Making new workspaces and lanes."""
