from annotool import Project
from tests.desks import labelled_ids
from tests.golds import voted


def test_an_audit_and_its_verdicts_are_stored(location):
    with Project.create(location) as project:
        voted(project, dict.fromkeys("abcd", "xx")).gold.freeze("v1")
        project.gold.audit("v1", 4, "Dana")
        labelled_ids(project.desk("Dana"), "y")
        project.gold.verdict("v1", ["a", "b", "c"], "right", by="Lea", reason="See section 2")
    with Project.open(location) as project:
        result = project.gold.audit("v1")
    assert result.audit.error.value == 0.25
    assert (result.items[0].judged_by, result.items[0].reason) == ("Lea", "See section 2")
