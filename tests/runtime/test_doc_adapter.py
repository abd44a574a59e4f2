"""The model reads text, and a Doc only carries the result."""

import pickle
import textwrap

import pytest
import spacy
from conftest import found, python, sample_rows, spans, stock_pipeline
from negspacy.negation import Negex  # noqa: F401 - which registers "negex"
from spacy.matcher import Matcher
from spacy.tokens import Doc, Span

from nersmith.runtime import docs
from nersmith.runtime.names import ruler_name
from nersmith.runtime.streaming import Tagger

NOTE = "She takes metformin for diabetes."
JOINED = "She doesn't have asthma. Give 2.5 mg of warfarin+aspirin today. Then rest."
TEXTS = [row["text"] for row in sample_rows()[-120:]]


def scored(doc):
    return [(*span, entity._.score) for span, entity in zip(spans(doc), doc.ents, strict=True)]


def test_tokens_are_the_usual_ones_but_at_an_entitys_edge(nlp):
    usual = [token.text for token in spacy.blank("en")(JOINED)]
    assert "warfarin+aspirin" in usual
    doc = nlp(JOINED)
    assert {("2.5 mg", "DOSE"), ("asthma", "CONDITION")} <= set(found(doc))
    assert (
        [token.text for token in doc][:8]
        == usual[:8]
        == [*["She", "does", "n't", "have", "asthma", ".", "Give", "2.5"]]
    )
    edges = {edge for span in spans(doc) for edge in span[:2]}
    extra = {token.idx for token in doc} - {token.idx for token in nlp.make_doc(JOINED)}
    assert extra and extra <= edges


def test_it_joins_a_stock_pipeline(nlp):
    host = spacy.load(stock_pipeline(), exclude=["ner"])
    before = host(JOINED)
    host.add_pipe("ner", source=nlp)
    after = host(JOINED)
    assert scored(after) == scored(nlp(JOINED)) and len(after) > len(before)
    kept = {
        token.idx: (token.tag_, token.dep_, token.head.idx, token.is_sent_start) for token in after
    }
    for token in before:
        assert kept[token.idx] == (token.tag_, token.dep_, token.head.idx, token.is_sent_start)
    assert all(token.tag_ and token.dep_ and token.pos_ for token in after)
    assert [sentence.text for sentence in after.sents] == [s.text for s in before.sents]


@pytest.mark.parametrize("first", [True, False])
def test_stock_tools_work_on_its_docs(trained, first):
    nlp = spacy.load(trained)
    nlp.add_pipe("sentencizer", **{"first" if first else "last": True})
    nlp.add_pipe("negex")
    doc = nlp(JOINED)
    assert len(list(doc.sents)) == 3
    assert [span.text for span in doc.ents if span._.negex] == ["asthma"]
    matcher = Matcher(nlp.vocab)
    matcher.add("dose", [[{"LIKE_NUM": True}, {"LOWER": "mg"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["2.5 mg"]


def test_any_tokenizer_gives_the_same_characters(nlp):
    host = spacy.blank("xx")
    host.tokenizer = lambda text: Doc(host.vocab, words=[text], spaces=[False])
    host.add_pipe("ner", source=nlp)
    assert [scored(host(text)) for text in TEXTS] == [scored(nlp(text)) for text in TEXTS]


def test_the_hosts_span_groups_keep_their_words(nlp):
    doc = nlp.make_doc(JOINED)
    doc.spans["mine"] = [Span(doc, len(doc) - 2, len(doc) - 1, "VERB")]
    assert [(span.text, span[0].text) for span in nlp(doc).spans["mine"]] == [("rest", "rest")]


def test_a_score_travels_with_its_entity_and_no_other(nlp):
    docs = [nlp(NOTE), nlp(JOINED)]
    scores = [span._.score for doc in docs for span in doc.ents]
    assert all(scores)
    assert [span._.score for span in Doc.from_docs(docs).ents] == scores
    assert [span._.score for span in docs[0][2:].as_doc().ents] == scores[:2]
    docs[0].set_ents([Span(docs[0], 2, 3, "MINE")])
    assert (docs[0].ents[0]._.score, docs[0].ents[0]._.source) == (None, None)


def test_every_way_of_running_gives_the_same(trained, nlp):
    texts = [*TEXTS, " ".join(TEXTS) * 3, "", JOINED, "\n".join(TEXTS)]
    expected = [scored(nlp(text)) for text in texts]
    assert list(map(scored, nlp.pipe(texts, batch_size=50))) == expected
    tagged = Tagger.load(trained).tag(texts[::-1])
    plain = [[(e["start"], e["end"], e["label"], e["score"]) for e in row] for row in tagged]
    assert plain[::-1] == expected


def test_tagging_imports_neither_spacy_nor_torch(trained):
    said = python("-X", "importtime", "-m", "nersmith", "predict", trained, NOTE).said
    assert "metformin" in said
    imported = {line.split("|")[-1].strip() for line in said.splitlines()}
    assert not {"torch", "spacy", "transformers", "pandas"} & imported


def test_a_pickled_pipeline_has_scores_in_a_new_process(nlp, tmp_path):
    (tmp_path / "nlp").write_bytes(pickle.dumps(nlp))
    script = f"import pickle; print(pickle.load(open('nlp', 'rb'))({NOTE!r}).ents[0]._.score)"
    assert float(python("-c", script, cwd=tmp_path).said) == nlp(NOTE).ents[0]._.score


@pytest.mark.parametrize("config", [{}, {"components.ner.threshold": 0.1}])
def test_a_changed_threshold_is_saved(trained, tmp_path, config):
    nlp = spacy.load(trained, config=config)
    nlp.get_pipe("ner").threshold = 0.99
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("ner").threshold == 0.99
    assert Tagger.load(tmp_path).recognizers["ner"].threshold == 0.99
    assert (
        spacy.load(tmp_path, config={"components.ner.threshold": 0.1}).get_pipe("ner").threshold
        == 0.1
    )


def test_a_service_keeps_no_words_in_a_memory_zone(trained):
    nlp = spacy.load(trained)
    nlp(NOTE)
    before = len(nlp.vocab.strings)
    for text in TEXTS:
        with nlp.memory_zone():
            assert all(span._.score for span in nlp(text).ents)
    assert len(nlp.vocab.strings) == before


@pytest.mark.parametrize("change", [str.upper, str.lower])
def test_letter_case_matters_little(nlp, change):
    plain, changed = (
        {(at, *span) for at, doc in enumerate(nlp.pipe(texts)) for span in spans(doc)}
        for texts in (TEXTS, map(change, TEXTS))
    )
    assert len(plain & changed) > 0.8 * len(plain | changed)


def test_invisible_characters_change_nothing_but_offsets(nlp):
    doc = nlp("\ufeffShe takes met\u00adformin for dia\u200bbetes.")
    assert found(doc) == [("met\u00adformin", "DRUG"), ("dia\u200bbetes", "CONDITION")]
    assert [span._.score for span in doc.ents] == [span._.score for span in nlp(NOTE).ents]


def test_items_of_a_list_stay_apart_and_wrapped_entities_whole(nlp):
    for items in (["asthma", "diabetes", "gout"], ["atrial", "fibrillation"]):
        assert {text for text, _ in found(nlp("\n".join(items)))} <= set(items)
    assert [text for text, _ in found(nlp("asthma\ndiabetes"))] == ["asthma", "diabetes"]
    prose = "She was brought to the ward late last night by her son, with an atrial fibrillation."
    assert ("atrial\nfibrillation", "CONDITION") in found(nlp(textwrap.fill(prose, 72)))


@pytest.mark.parametrize(
    ("lang", "tokens"), [("ja", 3), ("th", 3), ("zh", 3), ("ko", 1), ("vi", 1)]
)
def test_no_language_needs_another_package(lang, tokens):
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": "nersmith.Tokenizer.v2"}}})
    assert len(nlp("東京都")) == tokens


def test_a_long_doc_is_cut_in_one_go_as_a_short_one_is(nlp, monkeypatch):
    def tagged():
        doc = nlp.make_doc(f"  {JOINED}\n\n{JOINED} ")
        doc.user_data["mine"], doc.cats, doc.spans["own"] = 1, {"note": 1}, [doc[-5:-2]]
        doc = nlp(doc)
        tokens = [(token.text_with_ws, token.norm_) for token in doc]
        return tokens, scored(doc), doc.user_data["mine"], doc.cats, doc.spans["own"][0].text

    expected = tagged()
    monkeypatch.setattr(docs, "_MOST_TOKENS_TO_RETOKENIZE", 0)
    monkeypatch.setattr(docs, "_split_token", None)
    assert tagged() == expected


def test_a_rules_id_does_not_erase_the_models_score(trained):
    nlp = spacy.load(trained)
    expected = scored(nlp(NOTE))
    ruler = nlp.add_pipe(ruler_name("nersmith"))
    ruler.add_patterns([{"label": "DRUG", "pattern": "metformin", "id": "rx1"}])
    doc = nlp(NOTE)
    assert scored(doc) == expected and doc.ents[0].id_ == "rx1"
    assert next(Tagger.of(nlp).tag([NOTE]))[0]["score"] == doc.ents[0]._.score
