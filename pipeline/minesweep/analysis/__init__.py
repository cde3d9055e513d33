"""Analysis of a position or a played game: what is proven, why, and what to click."""
