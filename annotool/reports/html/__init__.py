"""Results as HTML: a whole report in one file, or a fragment for a notebook."""

import base64
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from annotool.model.messages import Notice
from annotool.reports import content, excerpts
from annotool.reports.blocks import Block, Chart, Matrix, Report, Section

_REPORT_LIMITS = {"most_rows": 1000, "most_columns": 30}
_NOTEBOOK_LIMITS = {"most_rows": 40, "most_columns": 15}


def report_html(result: Report) -> str:
    """Every section, with the charts inside the file. It has no script and fetches nothing."""
    sections = _filled(result, list(result.sections()))
    page = _templates().get_template("report.html")
    return page.render(
        title=result.title, notices=content.notices_of(result), sections=sections, **_REPORT_LIMITS
    )


def notebook_html(result: Report) -> str:
    sections = _filled(result, [part for part in result.sections() if not part.detailed])
    page = _templates().get_template("notebook.html")
    return page.render(
        title=result.title,
        notices=content.notices_of(result),
        sections=sections,
        **_NOTEBOOK_LIMITS,
    )


def _filled(result: Report, sections: list[Section]) -> list[tuple[str, list[Block]]]:
    """The sections that have something to show besides the notices at the top."""
    notices = content.notices_of(result)
    filled = [
        (part.title, [b for b in part.blocks() if not (isinstance(b, Notice) and b in notices)])
        for part in sections
    ]
    return [(title, blocks) for title, blocks in filled if blocks]


def _image_address(block: Chart | Matrix) -> str:
    from annotool.reports.charts import chart_bytes

    return f"data:image/svg+xml;base64,{base64.b64encode(chart_bytes(block, 'svg')).decode()}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        content=content,
        excerpts=excerpts,
        image_address=_image_address,
        type_of=lambda block: type(block).__name__,
    )
    return templates
