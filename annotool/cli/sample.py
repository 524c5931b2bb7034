"""`annotool sample`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import FILE, seed_option
from annotool.cli.output import Piped, shows_result
from annotool.cli.reading import file_options
from annotool.files import refuse_existing
from annotool.model.errors import OutputError
from annotool.model.progress import Progress
from annotool.model.sample import METHODS, PREFERENCES

if TYPE_CHECKING:
    from annotool.reports.result import Result

_METHOD_LINES = "\n".join(f"  {name:15}{method.description}" for name, method in METHODS.items())


@click.command(epilog=f"\b\nMethods:\n{_METHOD_LINES}")
@click.argument("source")
@click.option("-n", "--size", type=click.IntRange(1), metavar="N", help="How many items to draw.")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="random",
    metavar="M",
    help="See below; random by default.",
)
@click.option("-o", "--output", type=FILE, help="Save the records here.")
@seed_option
@click.option(
    "--by",
    metavar="FIELD",
    help="The field to stratify or sort by. Texts also have length and words.",
)
@click.option("--balanced", is_flag=True, help="stratified: equal numbers from every stratum.")
@click.option("--mean", type=float, help="normal: the mean. By default, the population's.")
@click.option(
    "--sd", type=float, help="normal: the standard deviation. By default, the population's."
)
@click.option("--clusters", type=click.IntRange(1), metavar="K", help="How many clusters to form.")
@click.option("--prefer", type=click.Choice(PREFERENCES), help="centroid: which items to favour.")
@click.option("--vectors", metavar="FIELD|FILE", help="Your own vectors, in place of TF-IDF.")
@click.option(
    "--exclude", metavar="SAMPLE|FILE", multiple=True, help="Leave out an earlier sample's items."
)
@click.option("--distinct", is_flag=True, help="Leave out repeats of a text.")
@click.option("--into", metavar="PROJECT", help="Add a file's drawn records to this project.")
@click.option("--name", help="The name that the project keeps the sample under.")
@click.option("--preview", is_flag=True, help="Compare with the population, and store nothing.")
@click.option("--list", "listing", is_flag=True, help="List a project's samples.")
@click.option("--remove", metavar="NAME", help="Remove a project's sample. Its items stay.")
@file_options
@shows_result
def sample_command(
    source: str,
    size: int | None,
    output: Path | None,
    preview: bool,
    listing: bool,
    remove: str | None,
    force: bool,
    progress: Progress,
    **options: Any,
) -> Result | Piped:
    """Draw a sample of a project's items, of a file, or of standard input (-).

    Without -o, the records go to standard output in the source's own format.

    \b
    Examples:
      annotool sample reviews.csv -n 200 --method stratified --by source -o pilot.csv
      annotool sample study.annotool -n 100 --method representative --name pilot
      annotool sample crawl.jsonl.gz -n 1000 --method reservoir --into study.annotool
    """
    if listing or remove is not None:
        return _kept_samples(source, remove)
    if size is None:
        raise click.UsageError("Say how many items to draw, as in -n 100.")
    if output is not None:
        _check_output(output, source, force)
    from annotool.workflow.sampling import sample

    result = sample(source, size, keep=not preview, force=force, progress=progress, **options)
    if output is not None:
        return result.save(output, force=force)
    return result if preview else Piped(result, result.records.to_bytes, result.summary)


def _check_output(output: Path, source: str, force: bool) -> None:
    from annotool.workflow.locations import is_project_location

    if is_project_location(output):
        raise OutputError(
            "output_is_project",
            "-o saves a plain file. To add to the project {path}, use {option.into}.",
            path=output,
        )
    if output.exists() and Path(source).exists() and output.samefile(source):
        raise OutputError(
            "output_is_source",
            "The sample would take the place of its source, {path}.",
            path=output,
        )
    refuse_existing(output, force=force)


def _kept_samples(location: str, remove: str | None) -> Result:
    with annotool.Project.open(location) as project:
        if remove is not None:
            project.samples.remove(remove)
        return project.samples.overview()
