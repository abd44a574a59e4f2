"""The same as `nersmith package`."""

from nersmith.cli import launch

launch("package")
