"""The trained folder, and what it records of how it was made."""
