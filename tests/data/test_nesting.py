import random

from writers import load, save

from nersmith.data.account import Outcome
from nersmith.data.policy import Policy
from nersmith.formats.loading import Loader

TEXT = "Bank of Upper Quillby"
OUTER, INNER, INNERMOST = (0, 21, "ORG"), (8, 21, "LOC"), (14, 21, "LOC")


def rows(count, *spans, flat=0):
    return [
        {"text": f"{TEXT} {number}", "entities": spans if number < count else [OUTER]}
        for number in range(count + flat)
    ]


def test_inner_spans_are_kept_at_any_depth(tmp_path):
    documents, account = load(save(tmp_path, rows(10, INNERMOST, OUTER, INNER)))
    assert (documents[0].entities, documents[0].nested) == ([OUTER], [INNER, INNERMOST])
    assert (account.total(Outcome.KEPT), account.rows) == (30, [])


def test_stray_inner_spans_are_set_aside(tmp_path):
    for data in (rows(19, OUTER, INNER), rows(20, OUTER, INNER, flat=1961)):
        loaded = load(save(tmp_path, data), max_set_aside=100)
        assert (loaded.nested, loaded.documents[0].inexpressible) == ([], [INNER])
    assert len(load(save(tmp_path, rows(20, OUTER, INNER, flat=1960))).nested) == 20


def test_if_one_part_nests_all_do(tmp_path):
    small, large = (save(tmp_path, rows(count, OUTER, INNER), str(count)) for count in (1, 20))
    (documents, _), _ = Loader().load_parts([[small], [large]])
    assert documents[0].nested == [INNER]
    assert Loader(policy=Policy(nested=True)).load([small])[0][0].nested == [INNER]


def test_a_mention_inside_a_longer_one_is_meant_only_if_it_is_nowhere_else(tmp_path):
    entities = {"ORG": [TEXT], "LOC": ["Quillby"]}
    path = save(tmp_path, [{"text": t, "entities": entities} for t in (TEXT, f"{TEXT}, Quillby")])
    documents, _ = Loader(policy=Policy(nested=True)).load([path])
    assert [document.nested for document in documents] == [[INNERMOST], []]


def test_exactly_the_spans_that_neither_cross_nor_have_a_rival_are_kept():
    chance = random.Random(0)
    for _ in range(500):
        extents = (sorted(chance.sample(range(9), 2)) for _ in range(chance.randint(1, 6)))
        spans = {(2 * first, 2 * last - 1, chance.choice("AB")) for first, last in extents}
        expected = [
            (start, end, label)
            for start, end, label in sorted(spans)
            if not any(
                a < start < b < end
                or start < a < end < b
                or ((a, b) == (start, end) and c != label)
                for a, b, c in spans
            )
        ]
        data = [("a b c d e f g h", {"entities": list(spans)})]
        (document,), _ = Loader(policy=Policy(nested=True)).load([data])
        assert sorted(document.entities + document.nested) == expected
