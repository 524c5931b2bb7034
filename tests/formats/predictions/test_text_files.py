import pytest
from pytest import approx

import annotool
from annotool.model.errors import InputError
from tests.scores import notices, scored, value, values, written

CONLL = "-DOCSTART- O\n\n# O\nNew B-LOC\nYork I-LOC\n\nAna B-PER\n"


def test_only_line_feeds_end_a_segment(tmp_path):
    files = written(
        tmp_path, gold_txt="a b\u2028c d\r\n\r\ne\x0cf\r\n", system_txt="a b c d\nx\ne f"
    )
    system = scored(*files)
    assert (system.counts["items"], system.measures["wer"].value) == (3, approx(1 / 6))


@pytest.mark.parametrize(("suffix", "format"), [("txt", "kaldi"), ("txt", None), ("tsv", "kaldi")])
def test_kaldi_files_are_joined_by_id(tmp_path, suffix, format):
    texts = {f"gold_{suffix}": 'u-1\t"a b\nu-2 c d\n', f"system_{suffix}": 'u-2\nu-1 "a b\n'}
    result = annotool.score(*written(tmp_path, **texts), format=format, kind="text")
    assert result.headline[0] == "wer"
    assert result.systems[0].measures["wer"].value == 0.5
    assert result.systems[0].counts["missing"] == 0


def test_trn_ignores_case_and_takes_the_nearest_alternative(tmp_path):
    gold, said = ";; comment\nA { B / C D } { @ / UH } E (S1)\nF (S2)\n", "(s2)\ra c d e (s1)\n"
    counts = scored(*written(tmp_path, gold_trn=gold, system_trn=said)).parts["wer"]
    assert (counts["errors"], counts["reference_length"]) == (1, 5)


def test_further_references_come_from_files(tmp_path):
    gold, other, system = written(
        tmp_path, a_txt="a b c d\n", b_txt="e f g h\n", system_txt="e f g h\n"
    )
    assert value("bleu", gold, system) == 0
    assert value("bleu", gold, system, references=[other]) == approx(100)


def test_other_tokens_at_equal_length_get_a_notice(tmp_path):
    result = annotool.score(
        *written(tmp_path, gold_txt=CONLL, system_txt=CONLL.replace("York", "york"))
    )
    assert result.systems[0].measures["f1"].value == 1
    assert "'york' for 'York'" in notices(result)["tokens_differ"]


def test_a_file_with_both_sides_may_be_named_twice(tmp_path):
    [both] = written(tmp_path, both_txt="a B-X B-X\nb B-X O\n")
    assert values(both)["recall"] == values(both, both)["recall"] == 0.5


def test_conllu_is_scored_by_its_parts_of_speech_or_a_named_column(tmp_path):
    def line(number, upos, xpos):
        return "\t".join([str(number), "w", "_", upos, xpos, *"_____"]) + "\n"

    gold, said = (line(1, "NOUN", "NN") + line(2, upos, "VB") for upos in ("VERB", "AUX"))
    files = written(tmp_path, gold_conllu=gold, system_conllu=said)
    assert annotool.score(*files).headline[0] == "token_accuracy"
    assert value("token_accuracy", *files) == 0.5
    assert value("token_accuracy", *files, gold_column=5, system_column=5) == 1


def test_tags_are_placed_in_the_text_of_gold_spans(tmp_path):
    gold = '{"id": 1, "text": "Hi,  New York!", "label": [[5, 13, "LOC"]]}\n'
    said = "Hi O\n, O\nNew B-LOC\nYork I-LOC\n! O\n"
    assert values(*written(tmp_path, gold_jsonl=gold, system_conll=said))["f1"] == 1


def test_trec_files_with_their_usual_oddities(tmp_path):
    qrels = "# judged\n1 0 a#1 2 extra\n1 0 b -1\n2 0 c 0\n"
    run = "1\tQ0\tb\t1\t 9\tx junk\n3 Q0 z 1 1 x\n2 Q0 c 1 1 x\n1 Q0 a#1 2 1e0 x\n1 Q0 b 3 8 x\n"
    result = annotool.score(*written(tmp_path, qrels_txt=qrels, run_txt=run))
    assert result.systems[0].measures["map"].value == 0.25
    assert notices(result).keys() == {"duplicate_documents", "extra_predictions"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_conll": CONLL, "b_conll": CONLL + "\nx O\n"}, "3 sentences, and .* has 2"),
        (
            {"a_conll": CONLL, "b_conll": CONLL + "x O\n"},
            "'2' has 2 tokens, and in the gold it has 1",
        ),
        ({"a_conll": "EU NNP B-NP B-ORG\n"}, "not the gold's tags and a system's"),
        ({"a_txt": "one line\nand more\n"}, "holds only one side"),
        ({"a_trn": "a (s1)\nb\n", "b_trn": "a (s1)\n"}, "line 2: The line does not end with an id"),
        ({"a_trn": "a { b (s1)\n", "b_trn": "a (s1)\n"}, "line 1: The braces"),
        (
            {"a_txt": "1 0 a 1\n", "b_txt": "1 Q0 a 1 1 x\n1 Q0 b 2 high x\n"},
            "line 2: The score 'high'",
        ),
        ({"a_txt": "1 Q0 a 1 1 x\n", "b_txt": "1 0 a 1\n"}, "This is a run"),
        ({"a_txt": "1 0 a 1\n1 0 a 0\n", "b_txt": "1 Q0 a 1 1 x\n"}, "line 2: .* two grades"),
        ({"a_txt": "", "b_txt": ""}, "empty"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        annotool.score(*written(tmp_path, **files))


@pytest.mark.parametrize(("between_tags", "between_sentences"), [(" ", "\n"), ("\n", "\n\n")])
def test_tags_without_tokens_are_scored_as_spans(tmp_path, between_tags, between_sentences):
    gold, system = (
        between_sentences.join(between_tags.join(tags) for tags in sentences) + "\n"
        for sentences in ([["B-X", "I-X"], ["O", "B-Y"]], [["B-X", "O"], ["O", "B-Y"]])
    )
    found = values(*written(tmp_path, gold_txt=gold, system_txt=system))
    assert (found["f1"], found["token_accuracy"]) == (0.5, 0.75)


def test_a_line_of_plain_tags_is_not_one_token_with_many_columns(tmp_path):
    gold, system = "PRO VER VER PREP NC PREP NP\n", "PRO VER NC PREP NC PREP NP\n"
    assert value("token_accuracy", *written(tmp_path, gold_txt=gold, system_txt=system)) == 6 / 7


def test_conll_is_known_by_the_suffixes_that_an_import_knows(tmp_path):
    [tags] = written(tmp_path, tags_iob2="Rome city\n")
    assert annotool.score(tags, tags, intervals=False).kind == "spans"


def test_a_table_is_known_by_the_header_that_an_import_knows(tmp_path):
    gold, said = "text\tlabel\nfine\tpos\nawful\tneg\n", "text\tlabel\nfine\tpos\nawful\tpos\n"
    assert value("accuracy", *written(tmp_path, gold_txt=gold, system_txt=said)) == 0.5


@pytest.mark.parametrize("first", ["[noise] well", "No, no"])
def test_a_first_segment_is_not_taken_for_the_start_of_a_table(tmp_path, first):
    (gold := tmp_path / "reference").write_text(f"{first}\nwe can go\n")
    (system := tmp_path / "output").write_text(f"{first}\nwe can stay\n")
    assert value("wer", gold, system) == approx(1 / 5)
