import json

import pytest


@pytest.fixture
def texts(tmp_path):
    path = tmp_path / "texts.csv"
    path.write_text("id,text,label\n1,New York is big,a\n2,I love new york,b\n3,York is old,b\n")
    return path


def test_the_json_has_the_names_that_scripts_rely_on(command, texts):
    result = json.loads(command("corpus", texts, "--sort", "count", "--top", 1, "--json").stdout)
    [pair] = result["collocations"]
    assert pair.keys() == {"words", "count", "t", "mi", "dice", "logdice"}
    assert (pair["words"], pair["count"], pair["dice"]) == (["new", "york"], 2, 0.8)
    names = {"entropy", "conditional_entropy", "mutual_information", "perplexity", "label_entropy"}
    assert names <= result["measures"].keys()


def test_measures_are_chosen_by_name(command, texts):
    result = json.loads(command("corpus", texts, "--measures", "perplexity", "--json").stdout)
    assert list(result["measures"]) == ["perplexity"]
    assert "Entropy" not in command("corpus", texts, "--measures", "perplexity").stdout
    assert "'entropy'" in command("corpus", texts, "--measures", "bleu", status=1).stderr


def test_a_pair_shows_in_context(command, texts):
    shown = command("corpus", texts, "--context", "New York").stdout
    assert "I love  new york" in shown


def test_doubtful_labels_do_not_stop_the_words_from_being_counted(command, texts):
    texts.write_text("id,annotator,text,label\n1,a,x y,NA\n1,b,x y,good\n2,a,x y,bad\n")
    shown = command("corpus", texts)
    assert "x y" in shown.stdout
    assert "The labels were left out." in shown.stderr


def test_standard_input_can_hold_text_or_log_probabilities(command):
    assert "to be" in command("corpus", "-", stdin="to be or not to be").stdout
    shown = command("corpus", "-", "--logprobs", "--log-base", 2, stdin="-1\n-3\n")
    assert "Perplexity     4.000" in shown.stdout
