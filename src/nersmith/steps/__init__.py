"""Each command as a plain function, for the command line and the Python API alike."""
