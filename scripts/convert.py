"""The same as `nersmith convert`."""

from nersmith.cli import launch

launch("convert")
