"""Calderon, Reichart and Dror's own results, and those of ppi-python on their data."""

import json

import pytest

import annotool


@pytest.fixture(scope="module")
def folder(shared_data):
    return shared_data / "models" / "alt-test"


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["wax", "mtbench", "10k_prompts", "cebab_stars"])
def test_alternative_annotator_test(folder, command, name):
    expected = load(folder / "expected.json")["sets"][name]
    files = [folder / name / f"{side}_annotations.json" for side in ("human", "llm")]
    found = json.loads(command("judge", *files, "--epsilon", expected["epsilon"], "--json").stdout)

    assert {model["name"] for model in found["models"]} == set(expected["models"])
    for model in found["models"]:
        wanted = expected["models"][model["name"]]
        for figure in ("winning_rate", "advantage_probability", "passed"):
            assert model[figure] == pytest.approx(wanted[figure], abs=1e-12)
        p_values = {person["name"]: person["p"] for person in model["annotators"]}
        assert p_values == pytest.approx(wanted["p_values"], rel=1e-6)


@pytest.mark.parametrize("name", ["gpt-4o", "mistral-v03"])
def test_prediction_powered_mean(folder, name):
    expected = load(folder / "expected_ppi.json")["models"][name]
    people = load(folder / "cebab_stars" / "human_annotations.json")
    answered = {item for own in people.values() for item in own}
    said = load(folder / "cebab_stars" / "llm_annotations.json")[name]
    model = {item: stars for item, stars in said.items() if item in answered}
    sample = set(sorted(model)[::7])
    sampled = {who: {i: own[i] for i in own.keys() & sample} for who, own in people.items()}

    mean = annotool.estimate(sampled, model).quantities[0]
    found, alone = mean.estimate, mean.people_alone
    assert [found.value, found.low, found.high] == pytest.approx(
        [expected["estimate"], *expected["ppi++"]]
    )
    assert [alone.low, alone.high] == pytest.approx(expected["classical"])
