"""The same as `nersmith device`."""

from nersmith.cli import launch

launch("device")
