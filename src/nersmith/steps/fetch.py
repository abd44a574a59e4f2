"""Download what training needs into a folder, for a machine without a network."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from nersmith.files import replacing
from nersmith.training import hub
from nersmith.training.bilstm.word_table import load_word_tables, save_word_tables
from nersmith.training.recipe import BILSTM, Recipe


def fetch(
    output: Path, *, config: str | None, lang: str, tables: Sequence[str], encoder: str | None
) -> list[str]:
    """Return the settings that may name the folder."""
    recipe = Recipe(config=config)
    paths = recipe.load()["paths"]
    sources = hub.tables_for(tables or paths.get("word_table"), lang)
    # The fast config names an encoder only as its teacher's.
    if encoder is None and recipe.architecture != BILSTM:
        encoder = paths.get("encoder")
    with replacing(output) as draft:
        draft.mkdir()
        save_word_tables(load_word_tables(sources), draft)
        if encoder:
            (draft / hub.ENCODER_FOLDER).mkdir()
            for file in hub.encoder_files(hub.encoder_for(encoder, lang)):
                shutil.copyfile(file, draft / hub.ENCODER_FOLDER / file.name)
    return ["paths.word_table"] * bool(sources) + ["paths.encoder"] * bool(encoder)
