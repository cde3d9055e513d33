"""Tables and figures for a reader."""
