"""The name and version of a wheel."""

import re

from packaging.version import InvalidVersion, Version

from nersmith.errors import NersmithError


def bare_name(name: str, lang: str) -> str:
    """The name without its language, so that `clinical` and `en_clinical` are one name."""
    bare = name.removeprefix(f"{lang}_")
    if not re.fullmatch(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*", bare):
        suggestion = "_".join(re.findall("[A-Za-z0-9]+", bare)) or "my_model"
        raise NersmithError(
            f"The name {name!r} cannot be imported: it may hold only letters, digits and single "
            f"underscores. Try {suggestion}."
        )
    return bare


def normal_version(version: str) -> str:
    try:
        return str(Version(version))
    except InvalidVersion as error:
        raise NersmithError(f"{version!r} is not a version. Write one such as 1.0.0.") from error
