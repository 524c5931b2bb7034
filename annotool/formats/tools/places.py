"""Whose work a file is, and on which document, going by where it lies."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from annotool.formats.file_names import name_of_file, printable
from annotool.formats.json_records import first_record
from annotool.formats.source import Source
from annotool.formats.tools.json_fields import located, name_at, objects_at
from annotool.model.errors import InputError

# INCEpTION's names for the curated version of a document, and for the one that nobody touched.
CURATOR = "CURATION_USER"
UNTOUCHED = "INITIAL_CAS"

_MANIFEST = re.compile(r"exportedproject[0-9]*\.json")
_FINISHED = "FINISHED"
_INCEPTION_FOLDERS = ("annotation", "curation")
_DOCUMENT_ENDING = re.compile(r"\.(?:txt|tsv|conllu?|xmi|xml|html?|pdf|json|tcf)$", re.IGNORECASE)


class Place(NamedTuple):
    annotator: str
    document: str


def file_annotators(sources: Sequence[Source]) -> list[str]:
    """The files' names or, where they all have the same one, their folders'."""
    if len({source.path.name for source in sources}) == 1 < len(sources):
        return [place.annotator for place in in_annotator_folders(sources)]
    # TREC puts what tells its files apart after the dot, as in qrels.robust.
    names = (s.suffix[1:] if s.stem == "qrels" and s.suffix != ".txt" else "" for s in sources)
    return [name or name_of_file(s.stem) for name, s in zip(names, sources, strict=True)]


def in_annotator_folders(sources: Sequence[Source]) -> list[Place]:
    """For files that lie as annotator/document."""
    paths = list(map(_path, sources))
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    depth = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    places = []
    for path in paths:
        folder, *rest = path.with_suffix("").parts[min(depth, len(path.parts) - 2) :]
        names = (folder.removesuffix(".zip"), "/".join(rest))
        places.append(Place(*map(name_of_file, names)))
    return places


def in_either_layout(sources: Sequence[Source], texts: Sequence[Hashable]) -> list[Place]:
    """For files that lie as annotator/document or, as INCEpTION has it, as document/annotator.

    Files with the same text are the same document, which tells the two apart.
    """
    paths = list(map(_path, sources))
    by_folder = len({(path.parent, text) for path, text in zip(paths, texts, strict=True)})
    by_name = len({(path.stem, text) for path, text in zip(paths, texts, strict=True)})
    if by_name < by_folder or (by_name == by_folder and not any(map(_from_inception, paths))):
        return in_annotator_folders(sources)
    return [
        Place(name_of_file(path.stem), _DOCUMENT_ENDING.sub("", printable(path.parent.name)))
        for path in paths
    ]


def finished_work(sources: Sequence[Source]) -> tuple[list[Source], Counter[str]]:
    """The sources, less what an INCEpTION project holds besides finished annotations.

    Also counts the documents that this leaves out, by cause.
    """
    left_out: Counter[str] = Counter()
    kept = list(sources)
    for manifest in (source for source in sources if _MANIFEST.fullmatch(source.path.name)):
        root, states = manifest.path.parent, _states(manifest)
        inside = {s: s.path.relative_to(root).parts for s in kept if s.path.is_relative_to(root)}
        work = {
            s: parts for s, parts in inside.items() if parts[0] in _INCEPTION_FOLDERS and parts[2:]
        }
        unfinished = {
            source
            for source, (folder, document, user, *_) in work.items()
            if states.get((folder, document, PurePath(user).stem), _FINISHED) != _FINISHED
        }
        finished = {s for s in work if s not in unfinished and s.stem != UNTOUCHED}
        if not finished:
            raise InputError(
                "nothing_finished",
                "Nobody has marked a document as finished. To read unfinished work too, unpack "
                "the export and give only its folder 'annotation'.",
                file=manifest.name,
            )
        left_out["unfinished documents"] += len(unfinished)
        kept = [source for source in kept if source not in inside or source in finished]
    return kept, +left_out


def _states(manifest: Source) -> dict[tuple[str, str, str], str]:
    """The state of each (folder, document, user) that the project lists."""
    project = first_record(manifest)
    with located(manifest, None):
        states = {
            ("annotation", name_at(entry, "name"), name_at(entry, "user")): str(entry.get("state"))
            for entry in objects_at(project, "annotation_documents")
        }
        for entry in objects_at(project, "source_documents"):
            state = str(entry.get("state")).removeprefix("CURATION_")
            states["curation", name_at(entry, "name"), CURATOR] = state
    return states


def _from_inception(path: PurePath) -> bool:
    in_project = path.parent.parent.name in _INCEPTION_FOLDERS
    return path.stem == CURATOR or (in_project and bool(_DOCUMENT_ENDING.search(path.parent.name)))


def _path(source: Source) -> PurePath:
    path = PurePath(os.path.abspath(source.path))  # noqa: PTH100, as a link's own name counts
    # INCEpTION packs some formats once more, each annotator's file in an archive of its own.
    if path.parent.suffix == ".zip" and path.parent.parent.parent.name in _INCEPTION_FOLDERS:
        return path.parent.parent / path.name
    return path
