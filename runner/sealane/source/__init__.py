"""Reading users' code without running it: what it imports, what it copies, and its digests."""
