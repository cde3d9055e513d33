"""One stored game, played again and shown."""
