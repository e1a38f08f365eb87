"""The parts of `scripts/score_word_problems.py`."""
