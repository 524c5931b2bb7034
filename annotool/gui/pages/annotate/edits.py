"""Undo and redo within the item on the desk, before anything is saved."""

from annotool.workflow.desk import Sheet


class Edits:
    def __init__(self, start: Sheet) -> None:
        self._states = [start]
        self._now = 0

    @property
    def can_undo(self) -> bool:
        return self._now > 0

    @property
    def can_redo(self) -> bool:
        return self._now < len(self._states) - 1

    def record(self, sheet: Sheet, *, continues: bool = False) -> None:
        """An edit that `continues` the last one, as typing does, is undone together with it."""
        if sheet == self._states[self._now]:
            return
        if continues and self.can_undo:
            self._now -= 1
        del self._states[self._now + 1 :]
        if sheet != self._states[self._now]:
            self._states.append(sheet)
            self._now += 1

    def undo(self) -> Sheet:
        self._now -= 1
        return self._states[self._now]

    def redo(self) -> Sheet:
        self._now += 1
        return self._states[self._now]
