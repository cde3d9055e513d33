"""Boards that can be cleared without a guess."""
