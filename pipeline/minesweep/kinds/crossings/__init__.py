"""The density at which a rate crosses a level: the search for it, and the table of what was found."""
