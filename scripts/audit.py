"""The same as `nersmith audit`."""

from nersmith.cli import launch

launch("audit")
