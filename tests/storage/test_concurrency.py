import subprocess
import sys
from collections import Counter

from annotool.model.items import Items
from tests.projects import answers_of, rows_of, store, task_of

ITEMS = 25
LABELLER = """
import sys
from annotool import Project

with Project.open(sys.argv[1]) as project:
    desk = project.desk(sys.argv[2])
    print(flush=True)
    sys.stdin.read()
    while desk.item:
        desk.answer(f"{sys.argv[2]} on {desk.item.id}")
"""


def test_people_who_label_at_once_lose_and_double_nothing(project, location):
    ids = [f"i{n}" for n in range(ITEMS)]
    store(project, answers_of(task_of("text"), [], Items(ids, ids)))
    names = [f"p{n}" for n in range(4 if project.database.backend.path else 20)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    desks = [
        subprocess.Popen([sys.executable, "-c", LABELLER, location, n], **pipes) for n in names
    ]
    for desk in desks:
        desk.stdout.readline()
    for desk in desks:
        desk.stdin.close()
    for desk in desks:
        desk.stdout.close()
    assert [desk.wait() for desk in desks] == [0] * len(names)
    assert rows_of(project.answers()) == {(i, n, f"{n} on {i}") for i in ids for n in names}
    assert Counter(len(project.history(item)) for item in ids) == {len(names): ITEMS}
    assert project.safety.check().faults == []
