from annotool.kinds import KINDS
from annotool.workflow.demo import build_demo
from annotool.workflow.demo.simulation import read_messages


def test_the_example_has_every_kind_with_real_but_imperfect_agreement(demo):
    assert [task.kind for task in demo.tasks] == list(KINDS)
    assert all(name.startswith("simulated") for name in demo.annotators)
    assert 0.5 < demo.agree(task="topic", intervals=False).measures["alpha"].value < 0.9
    assert demo.safety.check().faults == []


def test_marks_become_offsets_into_the_plain_text():
    message = read_messages()[0]
    assert [message.text[start:end] for start, end, _ in message.entities] == ["£4.50", "Monday"]


def test_an_example_that_is_there_keeps_what_was_done_in_it(demo, tmp_path):
    demo.setup.add_annotator("visitor")
    assert build_demo(tmp_path) == tmp_path / "demo.annotool"
    assert "visitor" in demo.annotators
