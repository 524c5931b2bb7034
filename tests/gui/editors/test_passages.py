import random

from annotool.gui.editors.value_views import disputed_passages
from annotool.model.values import Span

TEXT = " ".join(f"word{n}" for n in range(400))


def quoted(text, spans):
    return {(text[span.start : span.end], span.label) for span in spans}


def test_a_few_words_and_a_text_without_a_dispute_stay_whole():
    ann = (Span(0, 3, "PER"),)
    assert disputed_passages("Ann left", [ann, ()]) == ("Ann left", [ann, ()])
    assert disputed_passages(TEXT, [ann, ann]) == (TEXT, [ann, ann])


def test_every_disputed_span_keeps_its_words_and_the_rest_is_cut():
    draw = random.Random(0)
    for _ in range(100):
        starts = draw.sample(range(len(TEXT) - 40), 8)
        spans = [Span(start, start + draw.randint(1, 40), str(start)) for start in starts]
        answers = [tuple(sorted(spans[:4] + draw.sample(spans[4:], 2))) for _ in range(3)]
        disputed = set().union(*answers) - set(answers[0]).intersection(*answers)
        text, moved = disputed_passages(TEXT, answers)
        assert len(text) < len(TEXT) / 4 or not disputed
        for before, after in zip(answers, moved, strict=True):
            assert quoted(TEXT, disputed & {*before}) <= quoted(text, after) <= quoted(TEXT, before)


def test_the_work_grows_with_the_spans_and_not_with_spans_times_passages():
    reads = 0

    class Counted(tuple):
        def __iter__(self):
            nonlocal reads
            reads += 1
            return super().__iter__()

    spans = [Span(100 * n, 100 * n + 9, "PER") for n in range(500)]
    text, moved = disputed_passages("abcdefghi " * 5000, [Counted(spans), Counted(spans[::2])])
    assert reads < 10
    assert len(text.splitlines()) == 250 and quoted(text, moved[0]) == {("abcdefghi", "PER")}
