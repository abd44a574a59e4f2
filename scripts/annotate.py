"""The same as `nersmith annotate`."""

from nersmith.cli import launch

launch("annotate")
