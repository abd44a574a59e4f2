"""A pretrained transformer as the encoder, with or without word boxes."""
