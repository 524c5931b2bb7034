"""`annotool gold`: from votes to a version that can be cited."""

import click

from annotool.cli.gold import building, deciding, versions

_COMMANDS = (
    *(building.build, building.preview, building.show),
    *(deciding.disputes, deciding.explain, deciding.decide, deciding.accept),
    *(deciding.reopen, deciding.undo),
    *(versions.freeze, versions.list_versions, versions.diff, versions.export),
)


class _InOrderOfWork(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("gold", cls=_InOrderOfWork, commands=_COMMANDS)
def gold_command() -> None:
    """Build, adjudicate, freeze and export the gold standard.

    \b
    Examples:
      annotool gold build study.annotool --rule majority
      annotool gold freeze study.annotool v1
      annotool gold export study.annotool v1 -o gold.csv
    """
