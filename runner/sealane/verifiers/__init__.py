"""The built-in verifiers. They import the standard library alone, and bound their work on any input."""
