"""Other annotation tools' exports, and the column files of shared tasks."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Format, Part
from annotool.formats.source import Source
from annotool.formats.tools import detect


def _tool(name: str, recognises: Callable[[Source], bool]) -> Format:
    """Its reader is `read` in the module of its name, which loads on first use."""

    def read(sources: Sequence[Source], options: ReadOptions) -> Iterable[Part]:
        return import_module(f"{__name__}.{name.replace('-', '_')}").read(sources, options)

    return Format(name, recognises, read)


# A file is of the first format that recognises it, so those with the surest signs come first.
TOOLS = (
    _tool("brat", detect.is_brat),
    _tool("webanno", detect.is_webanno),
    _tool("label-studio", detect.is_label_studio),
    _tool("prodigy", detect.is_prodigy),
    _tool("argilla", detect.is_argilla),
    _tool("potato", detect.is_potato),
    _tool("doccano", detect.is_doccano),
    _tool("mturk", detect.is_mturk),
    _tool("qrels", detect.is_qrels),
    _tool("conll", detect.is_conll),
    # Nothing tells such a file from a list of items, so it has to be named.
    _tool("lines", lambda source: False),
)
