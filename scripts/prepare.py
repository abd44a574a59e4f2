"""The same as `nersmith prepare`."""

from nersmith.cli import launch

launch("prepare")
