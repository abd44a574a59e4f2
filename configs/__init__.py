"""The training configs, installed with the package as `nersmith.configs`."""
