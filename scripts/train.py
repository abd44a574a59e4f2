"""The same as `nersmith train`."""

from nersmith.cli import launch

launch("train")
