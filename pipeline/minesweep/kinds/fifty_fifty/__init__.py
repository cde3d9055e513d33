"""The odds of an apparent 50/50 guess, as studied in Yamagishi (2026), paper 924."""
