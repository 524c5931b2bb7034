"""What the gold and gray commands share."""

import click

reason_option = click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
by_option = click.option("--by", metavar="NAME", help="Who decides. By default, your login name.")
version_option = click.option(
    "--gold-version", "version", metavar="NAME", help="As frozen in this version, and not as now."
)
