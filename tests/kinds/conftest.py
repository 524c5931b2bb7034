import pytest

from annotool.kinds import KINDS
from tests.kinds.claim import ClaimKind


@pytest.fixture(params=[*KINDS, ClaimKind.name])
def kind(request, monkeypatch):
    """The name of each kind in turn, and of one that the rest of the code has never heard of."""
    if request.param == ClaimKind.name:
        monkeypatch.setitem(KINDS, ClaimKind.name, ClaimKind())
    return request.param
