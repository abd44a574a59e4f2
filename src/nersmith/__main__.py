"""python -m nersmith"""

from nersmith.cli import launch

launch()
