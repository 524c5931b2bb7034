"""Write files.zip: a project, a package, a backup and a draft, as annotool 0.1.0 stored them.

Run it with annotool 0.1.0. The content is invented. Beside those files, the archive holds
expected.json, with what that version itself read from them.
"""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from annotool import Project, Span
from annotool.cli.main import annotool
from annotool.workflow.desk import Sheet

ARCHIVE = Path(__file__).resolve().with_name("files")
KINDS = ("category", "multilabel", "rating", "spans", "text", "relevance")
TEXTS = ["Anna lost her key", "Zoë's café is shut", "Omar paid twice", "Ines wants a bike"]


def run(line):
    result = CliRunner().invoke(annotool, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def answers(number):
    label = "xy"[number % 2]
    return {
        "category": label,
        "multilabel": ["x", label],
        "rating": 1 + number % 2,
        "spans": [Span(0, 4, label)],
        "text": f"A title with {label}",
        "relevance": label,
    }


def label_all(project, name, differ_on=""):
    desk = project.desk(name)
    while desk.item:
        number = int(desk.item.id) + (desk.item.id == differ_on)
        desk.answer(answers(number), note="Hard" if number == 1 else "", unsure=number == 1)


def build():
    rows = "".join(f"{n},{text},help,q1,d{n}\n" for n, text in enumerate(TEXTS))
    Path("items.csv").write_text("id,text,query,query_id,doc_id\n" + rows, encoding="utf-8")
    Path("cy.csv").write_text("item,annotator,label\n0,Cy,x\n1,Cy,y\n")
    Path("gold.csv").write_text("item,label\n0,x\n")
    Path("system.csv").write_text("item,label\n0,x\n1,x\n2,y\n3,y\n")
    run("import study.annotool items.csv --as items")
    project = Project.open("study.annotool")
    for kind in KINDS:
        settings = {"text": {}, "rating": {"scale": (1, 5)}}.get(kind, {"labels": "xy"})
        project.setup.add_task(kind, kind, file_order=True, guidelines="Read it all.", **settings)
    run("sample study.annotool -n 2 --name pilot")
    run("import study.annotool cy.csv --task category")
    label_all(project, "Ana")
    label_all(project, "Bo", differ_on="3")
    project.safety.backup("backup.annotool")
    run("import study.annotool gold.csv --as gold --task category")
    for kind in KINDS:
        project.gold.build("majority", task=kind)
    project.gold.decide("3", "y", task="category", reason="A bike is y")
    project.gold.accept(min_confidence=0, task="multilabel")
    project.gray.mark("2", "Unclear", task="spans")
    expected = {"hashes": {}, "answers": {}, "gold": {}}
    for kind in KINDS:
        project.gold.freeze("v1", task=kind)
        expected["hashes"][kind] = project.gold.versions(task=kind).to_json()["versions"][0]["hash"]
        run(f"gold export study.annotool v1 --task {kind} -o gold.jsonl --force")
        run(f"export study.annotool --task {kind} -o answers.jsonl --force")
        for name in ("gold", "answers"):
            lines = Path(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
            expected[name][kind] = [json.loads(line) for line in lines]
    [system] = json.loads(run("score study.annotool system.csv --task category --json"))["systems"]
    expected["accuracy"] = system["measures"]["accuracy"]["value"]
    project.team.pack("Dee", "Dee.annotool")
    label_all(Project.open("Dee.annotool"), "Dee")
    desk = project.desk("Cy")
    desk.draft = Sheet({"spans": (Span(0, 4, "y"),), "text": "Half a ti"}, note="Later")
    desk.keep_drafts()
    Path("expected.json").write_text(json.dumps(expected))
    shutil.rmtree("study.annotool.backups")
    for scratch in (*Path().glob("*.csv"), *Path().glob("*.jsonl")):
        scratch.unlink()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["ANNOTOOL_HOME"] = str(Path(folder) / "home")
        build()
        shutil.make_archive(str(ARCHIVE), "zip", folder)
