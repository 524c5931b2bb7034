"""WebAnno TSV 3, as INCEpTION and WebAnno export it: a file for each document and annotator."""

from collections import Counter
from collections.abc import Sequence

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part
from annotool.formats.source import Source
from annotool.formats.tools.objects import located
from annotool.formats.tools.offsets import from_utf16
from annotool.formats.tools.places import CURATOR, UNTOUCHED, in_either_layout
from annotool.formats.tools.submissions import Question, Submission, ToolFile, parts_of
from annotool.formats.tools.webanno.tsv import Document
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.values import Span

_SHAPE = "WebAnno TSV files"
_LABEL_FEATURES = ("value", "label", "posvalue", "chunkvalue", "type", "category", "tag")


def read(sources: Sequence[Source], options: ReadOptions) -> list[Part]:
    # A project's export also holds each document as it was before anyone annotated it.
    worked = [s for s in sources if s.stem != UNTOUCHED and s.path.parent.name != "source"]
    worked = worked or list(sources)
    documents: list[Document] = []
    for source in worked:
        source.progress("Reading annotations", len(documents), len(worked))
        documents.append(Document(source))
    with located(worked[0], None):
        features = _label_features(documents, options.label_columns)
    places = in_either_layout(worked, [document.text for document in documents])
    files = []
    for source, document, (annotator, name) in zip(worked, documents, places, strict=True):
        file = ToolFile(source.name, _SHAPE)
        with located(source, None):
            values = {
                Question(layer, SPANS): _spans(file, document, layer, feature)
                for layer, feature in features.items()
            }
        for cause, count in document.left_out.items():
            file.leave_out(cause, count)
        gold = annotator == CURATOR or source.path.parent.parent.name == "curation"
        file.submissions.append(
            Submission(file.item(name, document.text), annotator, values, gold=gold)
        )
        files.append(file)
    files[0].leave_out("copies from before annotation", len(sources) - len(worked))
    return parts_of(files, options)


def _spans(file: ToolFile, document: Document, layer: str, feature: str) -> list[Span]:
    """A span that was given no label goes by the name of its layer."""
    annotations = document.layers.get(layer, {}).values()
    for other in (name for entry in annotations for name in entry.features if name != feature):
        file.leave_out(f"values of the feature {other!r}")
    spans = []
    code_point = from_utf16(document.text)
    for entry in annotations:
        start, end = code_point(entry.start), code_point(entry.end)
        if start is None or end is None or start > end:
            cause = f"A span cannot run from {entry.start} to {entry.end} in this text."
            raise InputError(cause, line=entry.line)
        if start == end:
            file.leave_out("spans of no length")
        else:
            spans.append(Span(start, end, entry.features.get(feature, layer)))
    return spans


def _label_features(documents: Sequence[Document], wanted: Sequence[str] | None) -> dict[str, str]:
    """For each layer, the feature that was asked for, has a usual name, or is most often set."""
    filled: dict[str, Counter[str]] = {}
    for document in documents:
        for layer, annotations in document.layers.items():
            uses = filled.setdefault(layer, Counter())
            uses.update(name for entry in annotations.values() for name in entry.features)
    known = dict.fromkeys(name for uses in filled.values() for name in uses)
    if unknown := [name for name in wanted or () if name not in known]:
        raise InputError(f"No span has the feature {listed(unknown)}, only {listed(known)}.")

    def best(uses: Counter[str]) -> str:
        ranks = {n: (n in (wanted or ()), n.lower() in _LABEL_FEATURES, uses[n]) for n in uses}
        return max(ranks, key=ranks.__getitem__, default="")

    return {layer: best(uses) for layer, uses in filled.items()}
