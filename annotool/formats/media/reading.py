"""Items of audio and pictures, from a folder of them or from a table that lists their paths.

A file's name often tells its label. So the item gets an id that tells nothing, and the name goes
into fields that no desk shows.
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, NamedTuple

from annotool.formats import limits
from annotool.formats.file_names import printable
from annotool.formats.media.paths import holds_paths, is_media_path
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Ids, Part, Records
from annotool.formats.source import DELIMITED_SUFFIXES, Source, source_at
from annotool.kinds import CATEGORY, TEXT
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.media import (
    FILE_FIELD,
    FOLDER_FIELD,
    MEDIA_FIELD,
    NAME_FIELD,
    FileNames,
    Media,
    path_parts,
)
from annotool.model.messages import Choice, Message, Notice, counted, listed
from annotool.model.progress import Progress

MEDIA_FORMAT = "media"
TRANSCRIPT_FIELD = "transcript"

_ID_LENGTH = 16
_RANDOM_ID = re.compile(r"[0-9a-f-]{16,}")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LIST_SUFFIXES = (*DELIMITED_SUFFIXES, ".jsonl", ".ndjson")
_NOT_FOR_FOLDERS = (
    *("separator", "sheet", "header", "item_column", "text_column", "annotator_column"),
    *("task_column", "label_columns", "ignore_columns", "shape", "raters_in_rows", "text_unit"),
    "empty_lists",
)
# Stand for the ids and the texts among the names of a table's fields.
_IDS, _TEXTS = "\0ids", "\0texts"

ReadOthers = Callable[[Sequence[Any], ReadOptions], list[Part]]


class MediaFile(NamedTuple):
    """A file that has been checked. It is read again to be stored, so that none stays in memory."""

    media: Media
    source: Source

    def content(self) -> bytes:
        media, content = _prepared(self.source)
        if media != self.media:
            raise InputError(
                "media_changed", "It changed during the import. Try again.", file=self.source.name
            )
        return content


class MediaReader:
    """Reads for a project with the `known` items, which has the media with the `stored` digests."""

    def __init__(self, known: Items | None, stored: Collection[str], progress: Progress) -> None:
        self._known = known or Items([])
        self._stored = stored
        self._progress = progress
        self._checked: dict[str, MediaFile] = {}

    def files_of(self, items: Items) -> list[MediaFile]:
        """One file for each content that these items have and the project lacks."""
        files = {file.media.reference: file for file in self._checked.values()}
        cells = (cell for column in items.fields.values() for cell in column) if files else ()
        used = dict.fromkeys(cell for cell in cells if isinstance(cell, str) and cell in files)
        return [files[cell] for cell in used if files[cell].media.digest not in self._stored]

    def parts(self, sources: Sequence[Any], options: ReadOptions, read: ReadOthers) -> list[Part]:
        """`read` is given the sources that are no media."""
        folder = _sorted_out(sources, options)
        if folder.media and not folder.others:
            options.refuse(_NOT_FOR_FOLDERS, "a folder of audio or pictures")
        options = replace(options, format=None) if options.format == MEDIA_FORMAT else options
        others = read(folder.others, options) if folder.others else []
        by_name = {source.name: source for source in sources if isinstance(source, Source)}
        own = []
        if folder.media:
            wants_answers = options.as_ in ("labels", "gold") and not any(p.answers for p in others)
            own = [self._folder_part(folder, with_answers=wants_answers)]
        if options.media_folder and not any(map(_path_columns, others)):
            options.refuse(["media_folder"], "files without a column of paths")
        names = _Names(self._known, bool(self._stored), own)
        parts = [self._with_media(p, by_name.get(p.file or ""), options, names) for p in others]
        names = _Names(self._known, bool(self._stored), [*own, *parts])
        # The tables come first, and the folder adds only the files that they leave out.
        rest = [_without(part, parts) for part in own]
        return [*map(names.resolved, parts), *rest]

    def _file(self, source: Source) -> Media:
        if source.name not in self._checked:
            self._checked[source.name] = MediaFile(_prepared(source)[0], source)
        return self._checked[source.name].media

    def _files(self, sources: Sequence[Source]) -> Iterator[Media]:
        """Every file is tried, so that one error can name all that fail."""
        errors = []
        for done, source in enumerate(sources):
            self._progress("Checking audio and pictures", done, len(sources))
            try:
                yield self._file(source)
            except InputError as error:
                errors.append(error)
        if errors[1:]:
            raise InputError(
                "bad_media_files",
                "{cause} Also refused: {others}.",
                cause=errors[0].cause,
                others=listed(PurePath(error.file or "").name for error in errors[1:]),
                file=errors[0].file,
            )
        if errors:
            raise errors[0]

    def _folder_part(self, folder: "_Folder", *, with_answers: bool) -> Part:
        places = [Path(os.path.abspath(source.path)) for source in folder.media]  # noqa: PTH100
        root = Path(os.path.commonpath([place.parent for place in places]))
        paths = [printable(place.relative_to(root).as_posix()) for place in places]
        media = list(self._files(folder.media))
        records = Records(str(root), "audio and picture files")
        for source, place, path, found, id in zip(
            folder.media, places, paths, media, _ids(media, paths), strict=True
        ):
            beside = folder.transcripts.get(source)
            fields = {
                MEDIA_FIELD: found.reference,
                FILE_FIELD: path,
                FOLDER_FIELD: printable(place.parent.name),
                **({TRANSCRIPT_FIELD: beside.text.strip()} if beside else {}),
            }
            index = records.item(id, None, fields)
            name, kind = (
                (TRANSCRIPT_FIELD, TEXT) if folder.transcripts else (FOLDER_FIELD, CATEGORY)
            )
            if with_answers and fields.get(name):
                records.answer(index, name, fields[name], kind=kind)
        if folder.passed_over:
            records.notices.append(
                Notice(
                    "beside_media",
                    "Passed over {files} beside the audio and pictures: {names}. To read one, "
                    "import it by its name.",
                    files=counted(len(folder.passed_over), "file"),
                    names=listed((file.path.name for file in folder.passed_over), 4),
                )
            )
        return self._beside_known(records.part())

    def _with_media(
        self, part: Part, table: Source | None, options: ReadOptions, names: "_Names"
    ) -> Part:
        """With the files that its columns of paths name."""
        if part.preview is None:
            return part
        part = self._without_strays(part)
        columns = {} if options.media_folder == "" else _path_columns(part)
        if not columns:
            return part
        finder = _Finder(table, options.media_folder)
        found = {name: [p and finder.find(p) for p in paths] for name, paths in columns.items()}
        # A column of which no file is there may only say where the media once came from.
        present = [name for name in columns if any(found[name])]
        if not present and (_reference_fields(part) or names.knows_all(part)):
            return part
        for name in present or columns:
            paths = zip(columns[name], found[name], strict=True)
            finder.refuse_missing([path for path, file in paths if path and not file], part.file)
        media: dict[str, list[Media | None]] = {}
        for name in present:
            checked = iter(list(self._files([file for file in found[name] if file])))
            media[name] = [next(checked) if file else None for file in found[name]]
        return self._beside_known(_with_references(part, columns, media, names.known_ids))

    def _without_strays(self, part: Part) -> Part:
        """An export of another project refers to media that did not come along."""
        fields = part.items.fields
        strays = [
            name
            for name in _reference_fields(part)
            if any(
                (media := Media.of(c)) and media.digest not in self._stored for c in fields[name]
            )
        ]
        if not strays:
            return part
        notice = Notice(
            "media_not_exported",
            "Left out {columns}, which only refers to the audio or pictures of another project. To "
            "bring them along, export its gold with {option.with_media:True}.",
            columns=listed(strays),
        )
        kept = {name: cells for name, cells in fields.items() if name not in strays}
        items = Items(part.items.ids, part.items.texts, kept)
        return replace(part, items=items, notices=[*part.notices, notice])

    def _beside_known(self, part: Part) -> Part:
        """An item keeps its path when its file comes again from another folder."""
        items = part.items
        if not self._stored or FILE_FIELD not in items.fields:
            return part
        known = dict(zip(self._known.ids, self._known.fields.get(FILE_FIELD, ()), strict=False))
        given, names = (
            dict(zip(items.ids, items.fields[FILE_FIELD], strict=True)),
            {*known.values()},
        )
        changed = [path for id, path in given.items() if path and path in names and id not in known]
        paths = [(not part.preview and known.get(id)) or path for id, path in given.items()]
        part = replace(
            part, items=Items(items.ids, items.texts, {**items.fields, FILE_FIELD: paths})
        )
        notice = Notice(
            "other_media",
            "The project has other content under the names of {files} ({names}). They become new "
            "items, and earlier answers stay with the earlier ones.",
            files=counted(len(changed), "file"),
            names=listed(changed, 3),
        )
        return replace(part, notices=[*part.notices, notice]) if changed else part


def _prepared(source: Source) -> tuple[Media, bytes]:
    from annotool.formats.media.content import prepared

    with source.open() as file:
        size = file.seek(0, os.SEEK_END)
        limits.refuse_past(limits.MEDIA_BYTES, size, "The file has {} bytes", source.name)
        file.seek(0)
        data = file.read(size)
    return prepared(data, source.name)


class _Folder(NamedTuple):
    media: Sequence[Source]
    # By media file, the text file of the same name.
    transcripts: Mapping[Source, Source]
    others: Sequence[Any]
    passed_over: Sequence[Source]


def _sorted_out(sources: Sequence[Any], options: ReadOptions) -> _Folder:
    """Media that merely lie in a folder of other data, as a few screenshots may, are no items."""
    files = [source for source in sources if isinstance(source, Source)]
    media = [file for file in files if is_media_path(file.path.name)]
    if not media and options.format == MEDIA_FORMAT:
        raise InputError("no_media", "There is no audio or picture file here.")
    if not media or options.format not in (None, MEDIA_FORMAT) or options.media_folder == "":
        return _Folder([], {}, sources, [])
    texts = {
        _namesake(file, cut): file for cut in (2, 1) for file in files if file.suffix == ".txt"
    }
    transcripts = {
        file: text
        for file in media
        if (text := texts.get(_namesake(file, 1)) or texts.get(_namesake(file, 2)))
    }
    taken, media_names = {*media, *transcripts.values()}, {file.path.name for file in media}
    rest = [s for s in sources if not (isinstance(s, Source) and s in taken)]
    strays = [s for s in rest if isinstance(s, Source) and s.found and not _lists(s, media_names)]
    passed_over = [file for file in strays if not file.is_about_folder]
    is_asked_for = options.format == MEDIA_FORMAT or not all(file.found for file in media)
    if not is_asked_for and len(media) <= 2 * len(passed_over):
        return _Folder([], {}, sources, [])
    left_out = set(map(id, strays))
    return _Folder(media, transcripts, [s for s in rest if id(s) not in left_out], passed_over)


def _namesake(file: Source, endings: int) -> tuple[PurePath, str]:
    """OCR tools keep "line.bin.png" beside "line.gt.txt"."""
    return file.path.parent, re.sub(rf"(\.[A-Za-z]\w*){{1,{endings}}}$", "", file.path.name)


def _lists(file: Source, names: Collection[str]) -> bool:
    """Whether it is a table that names some of these files."""
    if file.suffix not in _LIST_SUFFIXES:
        return False
    return any(cell.strip() in names for cell in re.split(r'[\t\n,;|"/\\]', file.head))


def _ids(media: Sequence[Media | None], paths: Sequence[str]) -> list[str]:
    """A file keeps its id whichever folder it is imported from, and for as long as it is the same.

    Only a copy of the same name in another folder goes by its whole path.
    """
    ids: dict[str, None] = {}
    for found, path in zip(media, paths, strict=True):
        for name in (path_parts(path)[-1], path, f"{path} {len(ids)}"):
            code = hashlib.sha256(f"{found and found.digest} {name}".encode()).hexdigest()
            if code[:_ID_LENGTH] not in ids:
                break
        ids[code[:_ID_LENGTH]] = None
    return list(ids)


def _without(folder: Part, tables: Sequence[Part]) -> Part:
    """The folder's part without the files that the tables have made items of their own of."""
    ids = {id for part in tables for id in part.items.ids}
    used = {c for p in tables for name in _reference_fields(p) for c in p.items.fields[name]}
    kept = [item for item in folder.items if item.id in ids or item.get(MEDIA_FIELD) not in used]
    return folder if folder.answers else replace(folder, items=Items.of(kept))


def _path_columns(part: Part) -> dict[str, Sequence[Any]]:
    if part.preview is None:
        return {}
    items = part.items
    columns = {_IDS: items.ids, _TEXTS: items.texts or (), **items.fields}
    return {name: cells for name, cells in columns.items() if holds_paths(cells)}


def _reference_fields(part: Part) -> list[str]:
    fields = part.items.fields
    return [name for name, cells in fields.items() if Media.of(next(filter(None, cells), None))]


def _with_references(
    part: Part,
    paths: Mapping[str, Sequence[Any]],
    media: Mapping[str, Sequence[Media | None]],
    known_ids: Collection[str],
) -> Part:
    """The part with its paths moved to fields of their own, and with ids that tell nothing."""
    items, (first, *others) = part.items, media
    fields = {name: cells for name, cells in items.fields.items() if name not in media}
    for name, column in media.items():
        is_main = name == first and (not others or name in (_IDS, _TEXTS))
        field = _free(MEDIA_FIELD, fields) if is_main else name.strip("\0")
        fields[field] = [found and found.reference for found in column]
        # Exported media are named after their content, and the export has their first names.
        if any(f and f.digest not in path for f, path in zip(column, paths[name], strict=True)):
            tidy = [path and "/".join(path_parts(path)) for path in paths[name]]
            fields[_free(FILE_FIELD, fields) if name == first else f"{field}_file"] = tidy
    folders = [path and PurePosixPath(*path_parts(path)).parent.name for path in paths[first]]
    if any(folders):
        fields.setdefault(FOLDER_FIELD, [folder or None for folder in folders])
    ids, own = items.ids, [path or "" for path in paths[first]]
    is_numbered = part.ids is Ids.POSITIONS
    if is_numbered:
        is_replaced = not others and all(own) and len(set(own)) == len(own)
    else:
        is_replaced = any(map(_tells_of, ids, own))
    if is_replaced:
        names = [
            p if is_numbered or _is_name_of(i, p) else i for i, p in zip(ids, own, strict=True)
        ]
        if names != own:
            fields[NAME_FIELD] = ids
        # A project that has an item under its name already keeps that id.
        codes = zip(ids, _ids(media[first], names), strict=True)
        ids = [id if id in known_ids and not is_numbered else code for id, code in codes]
    texts = None if _TEXTS in media else items.texts
    worth = Ids.SHARED if is_replaced else part.ids
    return replace(part, items=Items(ids, texts, fields), ids=worth)


def _free(name: str, taken: Collection[str]) -> str:
    return _free(f"{name}_", taken) if name in taken else name


def _is_name_of(id: str, path: str) -> bool:
    name = path_parts(path)[-1] if path else ""
    return id in (path, name, name.rpartition(".")[0], name.partition(".")[0])


def _tells_of(id: str, path: str) -> bool:
    """Whether an id is the file's name, or shares a word with its path."""
    if _RANDOM_ID.fullmatch(id):
        return False
    words = set(_WORD.findall(path.lower()))
    return _is_name_of(id, path) or not words.isdisjoint(_WORD.findall(id.lower()))


class _Finder:
    """Finds the files that a table names. It never leaves the table's folder and `media_folder`.

    The table may be someone else's, and must not bring this computer's private pictures along.
    """

    def __init__(self, table: Source | None, media_folder: str | os.PathLike[str] | None) -> None:
        self._table = table
        self._in_archive = table is not None and table.found and not Path(table.path).is_file()
        own = [] if self._in_archive else [Path(table.path).parent if table else Path()]
        self._folders = [*own, *([Path(media_folder)] if media_folder else [])]
        self._allowed = [
            Path(form(folder))
            for folder in self._folders
            for form in (os.path.abspath, os.path.realpath)
        ]
        self._outside: set[str] = set()

    def find(self, path: str) -> Source | None:
        parts = path_parts(path)
        packed = self._table if self._in_archive else None
        if packed and (found := packed.find(packed.path.parent.joinpath(*parts))):
            return found
        for folder in self._folders:
            # As one text: on Windows, a drive that is joined by itself would lose its root.
            place = os.path.normpath(folder / PurePosixPath(*parts).as_posix())
            # The path is judged as written first: to follow it may already reach another computer.
            if "\0" in place or not all(
                self._is_allowed(form(place)) for form in (os.path.abspath, os.path.realpath)
            ):
                self._outside.add(path)
            elif os.path.isfile(place):  # noqa: PTH113
                return source_at(place, ReadOptions())
        return None

    def _is_allowed(self, place: str) -> bool:
        return any(map(Path(place).is_relative_to, self._allowed))

    def refuse_missing(self, paths: Sequence[str], file: str | None) -> None:
        without = Message("without_media", "Import the table without its audio or pictures:")
        choices = [Choice(without, {"media_folder": ""})]
        if outside := [path for path in paths if path in self._outside]:
            raise InputError(
                "media_outside",
                "It names {files} outside its own folder: {paths}. If you trust the table, name "
                "the folder that they are in with {option.media_folder}.",
                files=counted(len(outside), "file"),
                paths=listed(outside, 5),
                file=file,
                choices=choices,
            )
        if paths:
            raise InputError(
                "media_missing",
                "It names {files} that cannot be found: {paths}. Paths start at the table's "
                "folder, or at {option.media_folder}.",
                files=counted(len(paths), "file"),
                paths=listed(paths, 5),
                file=file,
                choices=choices,
            )


class _Names:
    """Gives the ids of items to tables that know them only by their files' names."""

    def __init__(self, known: Items, has_media: bool, parts: Sequence[Part]) -> None:
        self._known = known
        self._groups = [part.items for part in parts if _reference_fields(part)]
        self._groups += [known] if has_media else []

    @cached_property
    def known_ids(self) -> frozenset[str]:
        return frozenset(self._known.ids)

    @cached_property
    def _names(self) -> list[FileNames]:
        return list(map(FileNames, self._groups))

    def knows_all(self, part: Part) -> bool:
        return part.ids is Ids.SHARED and all(
            id in self.known_ids or self._id_of(id, part.file) for id in part.items.ids
        )

    def resolved(self, part: Part) -> Part:
        if not self._groups or part.ids is not Ids.SHARED or _reference_fields(part):
            return part
        items = part.items
        ids = [id if id in self.known_ids else self._id_of(id, part.file) or id for id in items.ids]
        if len(set(ids)) < len(ids):
            raise InputError(
                "file_named_twice",
                "It names one audio or picture file in several ways. Write each path alike.",
                file=part.file,
            )
        return replace(part, items=Items(ids, items.texts, items.fields))

    def _id_of(self, name: str, file: str | None) -> str | None:
        for items, names in zip(self._groups, self._names, strict=True):
            if found := names.find(name):
                if found[1:]:
                    raise InputError(
                        "ambiguous_file_name",
                        "{name!r} fits several items: {ids}. Give its whole path, or its id.",
                        name=name,
                        ids=listed(items.ids[index] for index in found),
                        file=file,
                    )
                return items.ids[found[0]]
        return None
