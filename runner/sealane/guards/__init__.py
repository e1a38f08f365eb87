"""The built-in guards, which must pass before any case is scored."""
