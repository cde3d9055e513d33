"""The fifty-fifty of paper 924."""
