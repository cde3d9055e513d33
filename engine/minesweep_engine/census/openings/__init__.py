"""The cells that a first click opens, over all layouts, without visiting them."""
