"""Fail unless the assets in a folder have their checksums; `spacy project assets` only warns."""

import hashlib
import sys
from pathlib import Path

import srsly

for asset in srsly.read_yaml("project.yml")["assets"]:
    path = Path(asset["dest"])
    if path.is_relative_to(sys.argv[1]):
        found = hashlib.md5(path.read_bytes()).hexdigest() if path.is_file() else "no file"
        if found != asset["checksum"]:
            sys.exit(
                f"Error: {path} should have the MD5 {asset['checksum']}, but there is {found}. "
                f"Download {asset['url']} to that path."
            )
