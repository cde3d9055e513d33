"""What any part may need: errors, files, ranges, statistics and wording."""
