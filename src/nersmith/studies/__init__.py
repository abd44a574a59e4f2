"""What can be learnt about a corpus by training on parts of it."""
