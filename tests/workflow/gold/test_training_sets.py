"""The libraries themselves open the exports. They come with the extra `test-training`."""

import polars as pl
import pytest

from annotool import Span
from annotool.kinds import KINDS
from annotool.model.errors import AnnotoolError
from tests.golds import EXAMPLES, voted
from tests.projects import task_of

TEXT = "Ann  Lee left\nNew York."
MARKS = [Span(0, 8, "a person"), Span(14, 22, "LOC")]


def of_kind(project, kind, split=None):
    labels, a, b = EXAMPLES[kind]
    votes = {str(n): [(a, b)[n % 2]] * 2 for n in range(10)}
    voted(project, votes, task_of(kind, labels), texts=[f"Some text {n}" for n in range(10)])
    project.gold.freeze("v1", split=split)
    return project


def of_entities(project):
    task = task_of("spans", ["a person", "LOC"])
    voted(project, {"1": [MARKS], "2": [[]]}, task, texts=[TEXT, "Nobody"]).gold.freeze("v1")
    return project


@pytest.fixture
def load_dataset(tmp_path):
    datasets = pytest.importorskip("datasets")
    return lambda path: datasets.load_dataset(str(path), cache_dir=str(tmp_path / "cache"))


def test_one_step_writes_all_splits_and_never_replaces_files(project, command, tmp_path):
    path, folder = of_kind(project, "category", "60,20,20").database.backend.path, tmp_path / "hf"
    export = ("gold", "export", path, "v1", "-o", folder, "--format", "huggingface")
    command(*export)
    parts = {file.stem: pl.read_parquet(file) for file in folder.glob("*.parquet")}
    sizes = {name: len(part) for name, part in parts.items()}
    assert sizes == {"train": 6, "validation": 2, "test": 2}
    assert all(row["label"] == int(row["id"]) % 2 for row in parts["train"].to_dicts())
    command(*export, "--force", status=1)
    with pytest.raises(AnnotoolError) as refused:
        project.gold.export("v1", tmp_path / "gray", format="huggingface", with_gray=True)
    assert refused.value.code == "needs_table"


@pytest.mark.parametrize("kind", KINDS)
def test_datasets_opens_any_kind(project, load_dataset, tmp_path, kind):
    of_kind(project, kind, "60,20,20").gold.export("v1", tmp_path / "hf", format="huggingface")
    loaded = load_dataset(tmp_path / "hf")
    assert loaded.num_rows == {"train": 6, "validation": 2, "test": 2}
    assert all(row["text"] == f"Some text {row['id']}" for row in loaded["test"])


def test_datasets_knows_the_names_of_labels(project, load_dataset, tmp_path):
    voted(project, {"1": ["no"], "2": ["été: 1"]}, task_of(labels=["été: 1", "no", "007"]))
    project.gold.freeze("v1")
    train = load_dataset(project.gold.export("v1", tmp_path / "hf", format="huggingface").path)[
        "train"
    ]
    assert train.features["label"].names == ["été: 1", "no", "007"]
    assert list(train["label"]) == [1, 0]


def test_datasets_gets_tokens_and_tags(project, load_dataset, tmp_path):
    of_entities(project).gold.export("v1", tmp_path / "hf", format="huggingface")
    train = load_dataset(tmp_path / "hf")["train"]
    tags = train.features["ner_tags"].feature.int2str(train[0]["ner_tags"])
    assert train[0]["tokens"] == ["Ann", "Lee", "left", "New", "York", "."]
    assert tags == ["B-a person", "I-a person", "O", "B-LOC", "I-LOC", "O"]


def trained_on(path, component):
    """The examples, after one step of training on them."""
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe(component)
    examples = list(spacy.training.Corpus(path)(nlp))
    nlp.initialize(lambda: examples)
    assert nlp.update(examples)[component] > 0
    return [example.reference for example in examples]


def test_spacy_trains_on_entities(project, tmp_path):
    pytest.importorskip("spacy")
    of_entities(project).gold.export("v1", tmp_path / "corpus", format="spacy")
    doc, _ = trained_on(tmp_path / "corpus" / "all.spacy", "ner")
    assert doc.text == TEXT
    assert [Span(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents] == MARKS


def test_spacy_trains_on_labels(project, tmp_path):
    pytest.importorskip("spacy")
    of_kind(project, "category", "60,20,20").gold.export("v1", tmp_path / "corpus", format="spacy")
    docs = trained_on(tmp_path / "corpus" / "train.spacy", "textcat")
    assert [doc.cats["y"] for doc in docs] == [int(doc.text[-1]) % 2 for doc in docs]
