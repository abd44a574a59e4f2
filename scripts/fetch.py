"""The same as `nersmith fetch`."""

from nersmith.cli import launch

launch("fetch")
