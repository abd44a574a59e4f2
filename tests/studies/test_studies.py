from conftest import QUICK, metrics_in, read_jsonl, refuse, sample_rows, succeed, write_jsonl


def test_crossval_scores_every_document_and_draws_a_curve(small, tmp_path, open_page):
    succeed("crossval", small, "--output", tmp_path, "--folds", "2", *QUICK)
    metrics = metrics_in(tmp_path)
    assert metrics["documents"] == 80
    least, _, most = metrics["learning_curve"]
    assert least["documents"] < most["documents"] == 40
    assert least["f"] < most["f"] == metrics["ents_f"]
    assert metrics["advice"] in open_page(tmp_path / "report.html").inner_text("main")


def test_too_few_documents_for_the_folds(small, tmp_path):
    assert "lower --folds" in refuse("crossval", small, "--output", tmp_path, "--folds", "50")


def test_audit_ranks_planted_mistakes_first(tmp_path, open_page):
    rows = sample_rows()[:40] + [
        {"text": f"Give warfarin on day {day}.", "entities": [[5, 13, "DRUG"]]} for day in range(30)
    ]
    rows[45]["entities"] = []
    rows[50]["entities"] = [[5, 13, "CONDITION"]]
    rows[55]["entities"] = [[5, 16, "DRUG"]]
    data = write_jsonl(tmp_path / "data.jsonl", rows)
    succeed("audit", data, "--output", tmp_path / "out", "--folds", "3", *QUICK)
    worst = read_jsonl(tmp_path / "out/suspects.jsonl")[:3]
    assert {(row["document"], row["line"], row["kind"]) for row in worst} == {
        (45, 46, "not annotated"),
        (50, 51, "other label"),
        (55, 56, "other boundary"),
    }
    for row in worst:
        assert row["suggested"] == {"start": 5, "end": 13, "label": "DRUG", "text": "warfarin"}
    page = open_page(tmp_path / "out/suspects.html")
    page.select_option("[name=kind]", "other label")
    assert "line 51" in page.locator("tbody tr:visible").first.inner_text()
