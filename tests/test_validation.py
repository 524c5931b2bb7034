"""A short run of the simulated campaigns, and proof that their judge can say no."""

import pytest

from annotool.model.estimate import Estimate
from scripts.validate.__main__ import HEADER, table_lines, topics, with_table
from scripts.validate.campaigns import Alarm, Campaign, Figure, Row

CAMPAIGNS = [campaign for campaigns in topics().values() for campaign in campaigns]
CAMPAIGNS = [campaign for campaign in CAMPAIGNS if not campaign.known_limit]
# So few trials give a rough standard error, and there are hundreds of figures.
ERRORS = 6


@pytest.mark.parametrize("campaign", CAMPAIGNS, ids=lambda campaign: campaign.name)
def test_a_short_run_is_near_its_targets(campaign):
    rows = campaign.run(max(6, campaign.trials // 100))
    assert rows
    assert {row.name: row.misses(ERRORS) for row in rows if row.misses(ERRORS)} == {}


def test_each_kind_of_miss_is_found():
    def simulate(generator, folder):
        value = generator.normal(0, 0.05)
        yield Figure("right", Estimate(value, value - 0.098, value + 0.098), 0)
        yield Figure("biased", Estimate(value + 0.03), 0)
        yield Figure("narrow", Estimate(value, value - 0.07, value + 0.07), 0)
        yield Figure("wide", Estimate(value, -1, 1), 0)
        yield Figure("exact", Estimate(value, -1, 1), 0, exact=True)
        yield Alarm("eager", value > 0.05)

    missed = {row.name: row.misses() for row in Campaign("normal", simulate).run() if row.misses()}
    assert missed == {
        "biased": ["bias"],
        "narrow": ["coverage"],
        "wide": ["coverage"],
        "eager": ["false alarms"],
    }


def test_a_run_replaces_only_its_own_rows_on_the_page():
    def lines(name, bias):
        return "".join(f"{line}\n" for line in table_lines(name, 9, [Row("x", 9, bias)] * 2))

    page = with_table("# Page\n", "gold", {"a": lines("a", 0), "b": lines("b", 0)}, "ab") + "\nEnd"
    rewritten = with_table(page, "gold", {"a": lines("a", 0.5)}, "ab")
    assert rewritten == f"# Page\n\n## Gold\n\n{HEADER}\n{lines('a', 0.5)}{lines('b', 0)}\nEnd"
    assert "**+0.500**" in rewritten
