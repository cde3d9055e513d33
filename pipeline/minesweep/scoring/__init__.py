"""Positions as a model's input, and the grading of its predictions."""
