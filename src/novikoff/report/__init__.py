"""Results in, a page out."""
