"""The rules, the layout of every trial, and the minefield."""
