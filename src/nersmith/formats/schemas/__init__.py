"""Where each format keeps its text, its spans and their labels."""
