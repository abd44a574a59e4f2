"""The same as `nersmith predict`."""

from nersmith.cli import launch

launch("predict")
