"""Comparators, which decide whether an answer matches its gold, and the contract that applies them."""
