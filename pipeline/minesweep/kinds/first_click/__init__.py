"""What the first click opens."""
