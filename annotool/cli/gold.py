"""`annotool gold`: from votes to a version that can be cited."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.export import writing_options
from annotool.cli.options import (
    FILE,
    SHARE,
    Command,
    comma_list,
    option_group,
    project_argument,
    seed_option,
    task_option,
)
from annotool.cli.output import echo_notices, is_interactive, shows_result
from annotool.formats.export.options import OUTPUT_FORMATS, TRAINING_FORMATS
from annotool.model.gold import AVERAGES, RULES, UNANIMOUS
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result
    from annotool.workflow.gold.summary import GoldSummary


reason_option = click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
by_option = click.option("--by", metavar="NAME", help="Who decides. By default, your login name.")
version_option = click.option(
    "--gold-version", "version", metavar="NAME", help="As frozen in this version, and not as now."
)


def _share_option(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, type=SHARE, metavar="S", help=help)


_rule_options = option_group(
    click.option(
        "--rule",
        type=click.Choice(RULES, case_sensitive=False),
        default=UNANIMOUS,
        show_default=True,
        help="`model` weighs annotators by their estimated reliability.",
    ),
    _share_option("--threshold", "The votes that `majority` needs. By default, over half."),
    click.option(
        "--min-votes", type=click.IntRange(1), metavar="N", help="Fewer answers are not enough."
    ),
    click.option(
        "--average",
        type=click.Choice(AVERAGES, case_sensitive=False),
        help="For ratings. By default, the median.",
    ),
    click.option(
        "--tolerance",
        type=click.FloatRange(0),
        metavar="D",
        help="How far a rating may lie from the average and still agree with it.",
    ),
    _share_option("--min-agreement", "Gray below this share of agreeing votes."),
    _share_option("--min-confidence", "Gray below this confidence."),
    click.option(
        "--max-entropy",
        type=click.FloatRange(0),
        metavar="BITS",
        help="Gray above this entropy of the votes.",
    ),
    _share_option("--max-unsure", "Gray above this share of unsure flags. By default, half."),
    task_option,
)


@click.command()
@project_argument
@_rule_options
@_share_option("--gray-share", "Set aside the least certain share of items, spans or tokens.")
@shows_result
def build(project: str, progress: Progress, **options: Any) -> Result:
    """Turn votes into gold by a rule.

    Your decisions always stand. What the rule cannot settle waits for one, and a tie is never
    broken silently.

    \b
    Examples:
      annotool gold build study.annotool --rule majority --min-votes 3
      annotool gold build study.annotool --rule model --gray-share 0.1
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.build(progress=progress, **options)


@click.command()
@project_argument
@_rule_options
@shows_result
def preview(project: str, progress: Progress, **options: Any) -> Result:
    """Show what each gray share would leave, and change nothing.

    \b
    Example:
      annotool gold preview study.annotool --rule model
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.preview(progress=progress, **options)


@click.command()
@project_argument
@click.argument("version", required=False, metavar="[NAME]")
@task_option
@shows_result
def show(project: str, progress: Progress, **options: Any) -> Result:
    """Count the gold as it is now, or in the version NAME.

    \b
    Example:
      annotool gold show study.annotool v1
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.summary(progress=progress, **options)


@click.command()
@project_argument
@click.option(
    "--show",
    default="open",
    metavar="LIST",
    help="Another list: stale, gray, doubtful, single, decided or pending.",
)
@task_option
@shows_result
def disputes(project: str, progress: Progress, **options: Any) -> Result:
    """List the items that need a decision, worst first.

    \b
    Example:
      annotool gold disputes study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.disputes(progress=progress, **options)


@click.command()
@project_argument
@click.argument("item")
@version_option
@task_option
@shows_result
def explain(project: str, item: str, progress: Progress, **options: Any) -> Result:
    """Say why an item is gold, or is not.

    \b
    Example:
      annotool gold explain study.annotool 17 --gold-version v1
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.explain(item, progress=progress, **options)


# Unknown options pass as values, so that the label -1 needs no escaping.
@click.command(context_settings={"ignore_unknown_options": True})
@project_argument
@click.argument("item")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@reason_option
@task_option
@by_option
@shows_result
def decide(project: str, item: str, values: tuple[str, ...], **options: Any) -> Result:
    """Give an item its gold value. No rule overwrites it.

    VALUE is written as in a table: a label, 'a|b' for several, '[[0, 5, "PER"]]' for spans. A
    written answer may have several values, which are all kept as references.

    \b
    Example:
      annotool gold decide study.annotool 17 positive --reason "Irony, see section 3"
    """
    if mistyped := [value for value in values if value.startswith("--") and value[2:3].isalpha()]:
        raise click.NoSuchOption(mistyped[0])
    with annotool.Project.open(project) as opened:
        return opened.gold.decide(item, *values, **options)


@click.command()
@project_argument
@click.argument("item")
@click.argument("dispute")
@click.option("--take", type=click.IntRange(0), metavar="N", help="Keep version N. 0 rejects all.")
@click.option("--annotator", metavar="NAME", help="Keep this person's version.")
@click.option("--value", metavar="JSON", help="Keep these spans, or this tag, in their place.")
@click.option("--gray", is_flag=True, help="Make it a gray region, which scores leave out.")
@click.option("--identical", is_flag=True, help="Also the item's identical disputes.")
@reason_option
@task_option
@by_option
@shows_result
def settle(project: str, item: str, dispute: str, progress: Progress, **options: Any) -> Result:
    """Decide one dispute within an item, such as one span.

    `annotool gold explain` lists an item's disputes, with their names and versions.

    \b
    Examples:
      annotool gold settle study.annotool doc7 120-134 --take 1 --identical
      annotool gold settle study.annotool doc7 120-134 --value '[[124, 134, "ORG"]]'
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.settle(item, dispute, progress=progress, **options)


@click.command()
@project_argument
@click.option(
    "--min-confidence",
    type=SHARE,
    required=True,
    metavar="S",
    help="The least share of votes, or probability, that a proposal needs.",
)
@reason_option
@task_option
@by_option
@shows_result
def accept(project: str, progress: Progress, **options: Any) -> Result:
    """Accept the rule's proposals for many undecided items. Ties stay open.

    \b
    Example:
      annotool gold accept study.annotool --min-confidence 0.8
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.accept(progress=progress, **options)


@click.command()
@project_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@task_option
@by_option
@shows_result
def reopen(project: str, items: tuple[str, ...], **options: Any) -> Result:
    """Remove the decisions on items, so that the rule applies again.

    \b
    Example:
      annotool gold reopen study.annotool 17
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.reopen(items, **options)


@click.command()
@project_argument
@task_option
@shows_result
def undo(project: str, task: str | None) -> Result:
    """Undo the latest decision, gray mark or import of gold.

    \b
    Example:
      annotool gold undo study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.undo(task=task)


@click.command()
@project_argument
@click.argument("name")
@click.option("--split", metavar="80,10,10", help="The shares of train, dev and test.")
@click.option("--group", metavar="FIELD", help="Items that share this field stay in one part.")
@click.option("--seed", type=click.IntRange(0), help="For the splits. By default, 0.")
@click.option("--resplit", is_flag=True, help="Draw the splits again for all items.")
@click.option("--dry-run", is_flag=True, help="Show the counts and warnings, and freeze nothing.")
@click.option("--yes", is_flag=True, help="Do not ask in a terminal, whatever the warnings.")
@task_option
@by_option
@shows_result
def freeze(
    project: str, name: str, dry_run: bool, yes: bool, progress: Progress, **options: Any
) -> Result:
    """Store the current gold as the version NAME, which never changes.

    The rule is that of the last build, and is run again if answers have changed since. What is
    still undecided goes on the gray list as unresolved. Warnings come first, and in a terminal
    you are then asked whether to go on.

    \b
    Examples:
      annotool gold freeze study.annotool v1
      annotool gold freeze study.annotool v2 --split 80,10,10 --group author
    """
    warns_first = not (dry_run or click.get_current_context().params["as_json"])

    def go_ahead(planned: GoldSummary) -> bool:
        if warns_first and planned.notices:
            echo_notices(planned.notices)
            if is_interactive() and not yes:
                click.confirm("A version never changes. Freeze it?", abort=True, err=True)
        return not dry_run

    with annotool.Project.open(project) as opened:
        frozen = opened.gold.freeze(name, go_ahead=go_ahead, progress=progress, **options)
    return replace(frozen, notices=()) if warns_first else frozen


@click.command()
@project_argument
@click.argument("name")
@click.option("-n", "--n", type=click.IntRange(1), metavar="N", help="Draw this many more items.")
@click.option(
    "--annotator",
    metavar="A",
    callback=comma_list,
    help="The auditor, or several as A,B. Choose people who have not voted.",
)
@seed_option
@_share_option("--target-error", "Find the smallest gray share with at most this error.")
@click.option("--apply", is_flag=True, help="Mark that share gray, for the next freeze.")
@task_option
@by_option
@shows_result
def audit(
    project: str, name: str, annotator: list[str] | None, progress: Progress, **options: Any
) -> Result:
    """Measure the error of the version NAME on a random sample.

    The auditor answers blind, at the desk or in a package. Their answers never become votes.
    Without -n, this shows the error so far and the disagreements.

    \b
    Examples:
      annotool gold audit study.annotool v1 -n 200 --annotator Dana
      annotool gold audit study.annotool v1 --target-error 0.05 --apply
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.audit(name, annotator=annotator or (), progress=progress, **options)


@click.command()
@project_argument
@click.argument("name")
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@click.option(
    "--gold",
    type=click.Choice(("right", "wrong", "open"), case_sensitive=False),
    required=True,
    help="Whether the gold is right. `open` takes a verdict back.",
)
@reason_option
@task_option
@by_option
@shows_result
def verdict(project: str, name: str, items: tuple[str, ...], **options: Any) -> Result:
    """Adjudicate disagreements between the version NAME and its audit.

    A disagreement without a verdict counts as an error of the gold.

    \b
    Example:
      annotool gold verdict study.annotool v1 17 42 --gold right
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.verdict(name, items, **options)


@click.command("list")
@project_argument
@task_option
@shows_result
def list_versions(project: str, task: str | None) -> Result:
    """List the frozen versions.

    \b
    Example:
      annotool gold list study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.versions(task=task)


@click.command()
@project_argument
@click.argument("old")
@click.argument("new")
@task_option
@shows_result
def diff(project: str, old: str, new: str, task: str | None) -> Result:
    """Show what changed between two versions.

    \b
    Example:
      annotool gold diff study.annotool v1 v2
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.diff(old, new, task=task)


@click.command()
@project_argument
@click.argument("name")
@writing_options(*OUTPUT_FORMATS, *TRAINING_FORMATS)
@click.option("--with-gray", is_flag=True, help="Add the gray items, with a reason and no label.")
@click.option("--with-votes", is_flag=True, help="Add the votes, and each label's share of them.")
@click.option("--with-media", is_flag=True, help="Also write the audio and pictures.")
@click.option("--split", metavar="PART", help="Only train, dev or test.")
@click.option("--gray-list", type=FILE, help="Also write the gray items to this table.")
@click.option("--card", type=FILE, metavar="FILE.md", help="Also write the data card.")
@task_option
@shows_result
def export(project: str, name: str, force: bool, progress: Progress, **options: Any) -> Result:
    """Write the version NAME to a file.

    A table has a row for each gold item: item, label, confidence, basis and more. The same version
    and options always give the same bytes.

    \b
    Examples:
      annotool gold export study.annotool v1 -o gold.csv
      annotool gold export study.annotool v1 -o gold.jsonl --gray-list gray.csv --card CARD.md
      annotool gold export study.annotool v1 -o test.conll --task entities --split test
      annotool gold export study.annotool v1 -o dataset --format huggingface
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.export(name, force=force, progress=progress, **options)


@click.group("gray")
def gray_command() -> None:
    """Leave items out of the gold standard, or bring them back.

    Nothing is deleted. For gray items chosen by a rule, see `annotool gold build`.

    \b
    Examples:
      annotool gray mark study.annotool 17 42 --reason "Sarcasm is not covered by the guidelines"
      annotool gray list study.annotool
    """


@gray_command.command()
@project_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@reason_option
@task_option
@by_option
@shows_result
def mark(project: str, items: tuple[str, ...], **options: Any) -> Result:
    """Mark items as gray, with a reason.

    \b
    Example:
      annotool gray mark study.annotool 17 42 --reason "Not in English"
    """
    with annotool.Project.open(project) as opened:
        return opened.gray.mark(items, **options)


@gray_command.command()
@project_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@reason_option
@task_option
@by_option
@shows_result
def clear(project: str, items: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """Take items out of the gray zone.

    An item that was marked by hand goes back to where it stood before. One that the rule set aside
    gets the rule's proposal as your decision.

    \b
    Example:
      annotool gray clear study.annotool 17
    """
    with annotool.Project.open(project) as opened:
        return opened.gray.clear(items, progress=progress, **options)


@gray_command.command("list")
@project_argument
@click.argument("items", nargs=-1, metavar="[ITEM...]")
@version_option
@task_option
@shows_result
def list_items(project: str, items: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """List the gray items, with why and by whom.

    \b
    Examples:
      annotool gray list study.annotool
      annotool gray list study.annotool --gold-version v1 --json
    """
    with annotool.Project.open(project) as opened:
        return opened.gray.list(items, progress=progress, **options)


_COMMANDS = (
    *(build, preview, show),
    *(disputes, explain, decide, settle, accept),
    *(reopen, undo),
    *(freeze, list_versions, diff, export),
    *(audit, verdict),
)


class _InOrderOfWork(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("gold", cls=_InOrderOfWork, commands=_COMMANDS)
def gold_command() -> None:
    """Build, adjudicate, freeze, audit and export the gold standard.

    \b
    Examples:
      annotool gold build study.annotool --rule majority
      annotool gold freeze study.annotool v1
      annotool gold export study.annotool v1 -o gold.csv
    """
