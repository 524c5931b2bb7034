from collections import Counter

import pytest

from annotool.model.errors import InputError
from annotool.model.gold_version import SPLITS
from tests.golds import codes, read_rows, voted
from tests.projects import task_of


def parts(project, name):
    version = project.gold.version(name)
    return {version.items.ids[n]: part for part in SPLITS for n in version.gold_items(part)}


def labelled(count, start=0):
    return {str(n): "y" if n % 10 == 0 else "x" for n in range(start, start + count)}


def test_each_label_is_divided_in_the_given_shares(project, tmp_path):
    voted(project, labelled(200)).gold.freeze("v1", split="80/10/10")
    project.gold.export("v1", tmp_path / "all.csv")
    found = Counter((row["label"], row["split"]) for row in read_rows(tmp_path / "all.csv"))
    assert [found[label, part] for label in "xy" for part in SPLITS] == [144, 18, 18, 16, 2, 2]
    assert project.gold.export("v1", tmp_path / "test.csv", split="test").gold == 20


def test_values_that_occur_once_each_still_add_up_to_the_shares(project):
    voted(project, {str(n): [n / 7] for n in range(100)}, task_of("rating"))
    assert project.gold.freeze("v1", split=[0.75, 0.25]).splits == {
        "train": 75,
        "dev": 0,
        "test": 25,
    }


def test_the_seed_decides(project):
    voted(project, labelled(60))
    for name, seed in ("a", 1), ("b", 2), ("c", 1):
        project.gold.freeze(name, split="60,20,20", seed=seed, resplit=True)
    assert parts(project, "a") == parts(project, "c") != parts(project, "b")


def test_groups_and_identical_texts_stay_together_even_through_each_other(project):
    texts = [f"Text {n // 2}" if n % 2 else f" text  {n // 2}" for n in range(120)]
    authors = [f"{n // 4}" if n % 4 in (1, 2) else None for n in range(120)]
    voted(project, labelled(120), texts=texts, fields={"author": authors})
    project.gold.freeze("v1", split="60,20,20", group="author")
    found = parts(project, "v1")
    assert all(found[str(n)] == found[str(n - n % 4)] for n in range(120))
    assert Counter(found.values()) == {"train": 72, "dev": 24, "test": 24}


def test_items_keep_their_part_in_later_versions(project):
    voted(project, labelled(100)).gold.freeze("v1", split="80,10,10")
    project.gray.mark([str(n) for n in range(20)])
    voted(project, labelled(100, start=100)).gold.freeze("v2")
    project.gold.undo()
    assert "splits_kept" in codes(project.gold.freeze("v3", split="10,10,80", seed=5))
    first, last = parts(project, "v1"), parts(project, "v3")
    assert first.items() <= last.items()
    assert Counter(last.values())["train"] == pytest.approx(160, abs=3)


def test_a_new_link_never_moves_an_item_from_train_to_test(project):
    voted(project, labelled(20), fields={"pair": [str(n // 2) for n in range(20)]})
    project.gold.freeze("v1", split="50,50")
    assert "splits_moved" in codes(project.gold.freeze("v2", group="pair"))
    moves = {(entry.old, entry.new) for entry in project.gold.diff("v1", "v2").items}
    assert moves == {("test", "train")}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"split": "80,10,20"}, "not a split"),
        ({"split": "most"}, "not a split"),
        ({"split": "80,20", "group": "author"}, "no field 'author'"),
        ({"group": "author"}, "Give the shares"),
    ],
)
def test_a_bad_request_freezes_nothing(project, options, cause):
    with pytest.raises(InputError, match=cause):
        voted(project, labelled(5)).gold.freeze("v1", **options)
    assert not project.gold.versions().versions
