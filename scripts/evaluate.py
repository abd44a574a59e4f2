"""The same as `nersmith evaluate`."""

from nersmith.cli import launch

launch("evaluate")
