"""What a position proves, and the odds of each cell."""
