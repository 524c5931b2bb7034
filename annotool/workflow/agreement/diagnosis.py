"""The sides of the diagnosis. Each is worked out only when it is first wanted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from threading import Lock
from typing import TYPE_CHECKING

from annotool.kinds.agreement import Study
from annotool.model.progress import Progress, silent
from annotool.reports.agreement.findings import Diagnosis, Findings
from annotool.workflow.agreement.annotators import by_annotator
from annotool.workflow.agreement.confusions import confusions
from annotool.workflow.agreement.fields import by_field
from annotool.workflow.agreement.labels import by_label
from annotool.workflow.agreement.pairs import by_pair
from annotool.workflow.agreement.timeline import over_time

if TYPE_CHECKING:
    from annotool.workflow.agreement.context import GoldValues
    from annotool.workflow.sources import Loaded


class _Once:
    """A tab and a report that is being saved may ask at the same time, from two threads."""

    def __init__(self, find: Callable[[Progress], Findings]) -> None:
        self._find = find
        self._found: Findings | None = None
        self._lock = Lock()

    def __call__(self, progress: Progress = silent) -> Findings:
        with self._lock:
            if self._found is None:
                self._found = self._find(progress)
            return self._found


def diagnose(
    loaded: Loaded, study: Study, headline: str, fields: Sequence[str], gold: GoldValues | None
) -> Diagnosis:
    # Gamma would have to align every part anew.
    measure = study.headline if headline == "gamma" else headline
    return Diagnosis(
        labels=_Once(lambda progress: by_label(study, progress)),
        confusions=_Once(lambda progress: confusions(study, measure, progress)),
        annotators=_Once(
            lambda progress: by_annotator(study, measure, loaded.answers, gold, progress)
        ),
        pairs=_Once(lambda progress: by_pair(study, progress)),
        fields=_Once(
            lambda progress: by_field(study, headline if fields else measure, fields, progress)
        ),
        time=_Once(lambda progress: over_time(loaded, study, measure, progress)),
    )
