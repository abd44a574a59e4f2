"""The same as `nersmith redact`."""

from nersmith.cli import launch

launch("redact")
