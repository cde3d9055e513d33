"""Minesweeper experiments that anyone can check."""
