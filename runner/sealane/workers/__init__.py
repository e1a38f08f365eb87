"""Running users' code in confined processes."""
