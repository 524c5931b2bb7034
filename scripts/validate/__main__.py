"""Simulate campaigns, and report each figure's bias, coverage and false alarms.

    python -m scripts.validate [TOPIC ...] [--only WORDS] [--trials N] [--write]

Every other module of this package is a topic, with a list `CAMPAIGNS`. The exit status is 1 if a
figure misses a target by more than three standard errors of the simulation.
"""

import argparse
import pkgutil
import re
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from scripts.validate.campaigns import Campaign, Row

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "validation.md"
HEADER = (
    "| Campaign | Trials | Figure | Bias | Coverage, % | False alarms, % |\n" + "|---" * 6 + "|"
)
TOLERATED_ERRORS = 3


def topics() -> dict[str, Sequence[Campaign]]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {name: import_module(f"scripts.validate.{name}") for name in names if name[0] != "_"}
    return {name: m.CAMPAIGNS for name, m in modules.items() if hasattr(m, "CAMPAIGNS")}


def table_lines(campaign: str, trials: int, rows: Iterable[Row]) -> Iterable[str]:
    """A figure that misses its target is in bold."""
    for position, row in enumerate(rows):
        cells = {
            "bias": "" if row.bias is None else f"{row.bias:+z.3f}",
            "coverage": "" if row.coverage is None else f"{100 * row.coverage:.1f}",
            "false alarms": "" if row.false_alarms is None else f"{100 * row.false_alarms:.1f}",
        }
        cells |= {target: f"**{cells[target]}**" for target in row.misses()}
        lead = ["", ""] if position else [campaign, f"{trials:,}"]
        yield f"| {' | '.join([*lead, row.name, *cells.values()])} |"


def with_table(page: str, topic: str, tables: dict[str, str], order: Sequence[str]) -> str:
    """The page with these campaigns' lines in the table under the topic's heading."""
    heading = f"## {topic.replace('_', ' ').capitalize()}\n"
    if heading not in page:
        page += f"\n{heading}\n{HEADER}\n"
    start = page.index(HEADER, page.index(heading)) + len(HEADER) + 1
    old = re.match(r"(\|.*\n)*", page[start:])[0]
    kept = {m[1]: m[0] for m in re.finditer(r"^\| ([^|]+) \|.*\n(\|  \|.*\n)*", old, re.M)}
    body = "".join((kept | tables).get(name, "") for name in order)
    return page[:start] + body + page[start + len(old) :]


def main() -> int:
    known = topics()
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("topics", nargs="*", help=f"of {', '.join(known)}; by default, all")
    parser.add_argument("--only", default="", help="the campaigns whose name holds this")
    parser.add_argument("--trials", type=int, help="in place of each campaign's own number")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help=f"put the rows into {PAGE.name}")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(known):
        parser.error(f"there is no topic {', '.join(unknown)}")
    failed = False
    print(HEADER)
    for topic in arguments.topics or known:
        for campaign in (each for each in known[topic] if arguments.only in each.name):
            trials = arguments.trials or campaign.trials
            rows = campaign.run(trials, arguments.seed)
            missed = any(row.misses(TOLERATED_ERRORS) for row in rows)
            failed |= missed and not campaign.known_limit
            lines = "".join(f"{line}\n" for line in table_lines(campaign.name, trials, rows))
            print(lines, end="", flush=True)
            if arguments.write:
                order = [each.name for each in known[topic]]
                page = with_table(PAGE.read_text("utf-8"), topic, {campaign.name: lines}, order)
                PAGE.write_text(page, "utf-8")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
