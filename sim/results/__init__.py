"""What is reported about a run: its figures, their errors, its bets and its file."""
