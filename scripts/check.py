"""The same as `nersmith check`."""

from nersmith.cli import launch

launch("check")
