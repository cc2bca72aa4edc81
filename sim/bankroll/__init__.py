"""Sessions with a real bankroll: ruin, swings and betting systems."""
