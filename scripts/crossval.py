"""The same as `nersmith crossval`."""

from nersmith.cli import launch

launch("crossval")
