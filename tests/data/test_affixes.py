"""A repair never makes a right span wrong."""

import pytest
from conftest import sample_rows
from writers import load, save

from nersmith import NersmithError
from nersmith.formats.loading import Loader

HEBREW = ["חיפה", "אילת", "ירושלים", "נתניה", "עכו", "טבריה"]
GERMAN = ["Harnby", "Quillon", "Tovask", "Eskmouth", "Pellam", "Oake"]


def rows(names, template, shift=(0, 0)):
    start = template.index("{}")
    return [
        {
            "text": f"{template.format(name)} {number}",
            "entities": [[start + shift[0], start + len(name) + shift[1], "LOC"]],
        }
        for number, name in enumerate(names)
    ]


def names_in(loaded):
    return [name for name, _ in loaded.mentions]


@pytest.mark.parametrize(
    ("names", "template"),
    [
        (HEBREW, "אני גר ב{} היום"),
        (HEBREW[:1], "אני גר וב{} היום"),
        (["بغداد", "دمشق"], "سافرت ل{} أمس"),
        (GERMAN, "Das ist {}s Hafen"),
        (GERMAN[:2], "Das ist {}s Hafen"),
        (GERMAN, "Asun {}ssa nyt"),
        (GERMAN, "Ngihlala e{} manje"),
    ],
)
def test_affixes_are_kept_as_annotated_even_if_every_span_has_one(tmp_path, names, template):
    loaded = load(save(tmp_path, rows(names, template)))
    assert (names_in(loaded), loaded.account.rows) == (names, [])
    assert "kept as annotated" in loaded.notes


def test_rarer_affixes_on_that_side_are_kept_and_slips_on_the_other_mended(tmp_path):
    data = rows(GERMAN, "In {}s Hafen") + rows(["Tarn"], "Ein {}er Kahn")
    data += rows(["Quillby"], "Nach {} heute", shift=(1, 0))
    assert names_in(load(save(tmp_path, data))) == [*GERMAN, "Tarn", "Quillby"]


def test_more_than_three_letters_are_no_affix(tmp_path):
    data = rows(GERMAN, "In {}s Hafen") + rows(["Tarn"], "Am {}hafen")
    assert names_in(load(save(tmp_path, data), max_set_aside=100)) == GERMAN


def test_a_small_part_has_the_affixes_of_another(tmp_path):
    train = save(tmp_path, rows(GERMAN, "In {}s Hafen"), "train")
    dev = save(tmp_path, rows(["Tarn"], "In {}s Werft"), "dev")
    _, ([document], _) = Loader().load_parts([[train], [dev]])
    assert document.entities == [(3, 7, "LOC")]


@pytest.mark.parametrize("shift", [(1, 1), (1, 0)])
@pytest.mark.parametrize(
    ("names", "template"), [(GERMAN, "Nach {} heute"), (HEBREW, "גר ב{} היום")]
)
def test_counting_from_one_is_a_convention(tmp_path, shift, names, template):
    loaded = load(save(tmp_path, rows(names, template, shift)))
    assert names_in(loaded) == names
    assert "offsets count from 1" in loaded.notes


def slipped(every):
    data = sample_rows()[:400]
    for row in data[::every]:
        row["entities"] = [[start, end - 1, label] for start, end, label in row["entities"]]
    return data


def test_scattered_slips_are_still_mended(tmp_path):
    loaded = load(save(tmp_path, slipped(10)))
    assert "affix" not in loaded.notes
    assert sum("one letter short" in row.cause for row in loaded.account.rows) > 50


def test_half_of_the_spans_one_letter_short_are_no_slips(tmp_path):
    with pytest.raises(NersmithError, match="may count offsets differently"):
        load(save(tmp_path, slipped(3)))
