"""Tag any amount of text, and write the entities."""
