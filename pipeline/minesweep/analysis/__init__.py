"""The whole truth about one position: what is proven, why, and what to click."""
