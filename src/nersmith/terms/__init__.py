"""Term lists: reading them, labelling texts with them, and the ruler that ships them."""
