from tests.gui.hands import press, write
from tests.projects import task_of

AWKWARD = "\ufeffoui\u00a0!\r\n<s>x</s> 😀"


def test_a_starting_text_left_alone_is_kept_exactly(open_editor):
    editor = open_editor(task_of("text", start_from="draft"), draft=AWKWARD)
    assert editor.value() == AWKWARD


def test_an_edit_keeps_no_break_spaces_tags_and_line_ends(open_editor):
    editor = open_editor(task_of("text", start_from="text"), text=AWKWARD[1:])
    press("Shift+Return")
    write("ž")
    assert editor.value() == AWKWARD[1:] + "\r\nž"
    assert "finished" not in editor.signals


def test_a_text_is_empty_only_on_purpose(open_editor):
    editor = open_editor(task_of("text"))
    press("Space Return")
    assert (editor.value(), editor.signals[-1]) == (None, "lacking")
    press("Alt+Return")
    assert (editor.value(), editor.signals[-1]) == ("", "finished")
