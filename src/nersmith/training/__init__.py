"""The torch network, its loss and export, and everything that the configs name."""
