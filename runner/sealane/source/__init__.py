"""What users' code depends on: its imports, its packages, the files that it opens, and their digests."""
