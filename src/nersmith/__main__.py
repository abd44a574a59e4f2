"""python -m nersmith"""

from nersmith.cli import main

main()
