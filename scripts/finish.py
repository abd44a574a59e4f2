"""The same as `nersmith finish`."""

from nersmith.cli import launch

launch("finish")
