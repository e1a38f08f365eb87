"""Running one lane: its workers, its gold, its scores and its report."""
