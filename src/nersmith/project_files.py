"""Where the configs, the samples and project.yml are: in the installed package, or the checkout."""

from pathlib import Path

_PACKAGED = Path(__file__).with_name("project")
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
