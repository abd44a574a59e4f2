"""The same as `nersmith stamp`."""

from nersmith.cli import launch

launch("stamp")
