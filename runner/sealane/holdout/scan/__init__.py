"""Finding sealed cases that have leaked into files or git history."""
