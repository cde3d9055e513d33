"""Every figure that the three sources publish, beside ours, with a computed verdict."""
