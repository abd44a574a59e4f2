"""Files and DataFrames to records, texts and terms.

`sources` finds the files behind a path, and `detect` tells what kind each is. `containers` turns
its bytes into values, rows or elements, and `schemas` gives those their meaning as annotations.
"""
