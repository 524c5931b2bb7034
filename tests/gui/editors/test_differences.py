import pytest

from annotool.gui.editors.value_views import with_differences


@pytest.mark.parametrize(
    ("text", "other", "highlighted"),
    [
        ("a b c", "a b c", []),
        ("a x y d", "a b d", ["x y"]),
        ("b d z", "a b c d y", ["‸", "‸", "z"]),
        ("😀 Yes.", "😀 yes!", ["Yes."]),
        ("他在北京", "他在上海", ["北京"]),
        (" ", "a", ["‸"]),
    ],
)
def test_only_what_differs_is_highlighted(text, other, highlighted):
    shown, ranges = with_differences(text, other)
    assert [shown[start:end] for start, end in ranges] == highlighted
    assert shown.replace("‸", "") == text
