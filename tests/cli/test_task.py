from annotool.model.task import Scale


def test_tasks_are_set_up_by_command(project, command, tmp_path):
    (guidelines := tmp_path / "guide.md").write_text("# Soyez brève, s'il vous plaît", "utf-8")
    command("task", "add", project.location, "tone", "--labels", "bad, fair,good")
    command("task", "add", project.location, "ease", "--kind", "rating", "--scale", "0,1,0.25")
    command("task", "set", project.location, "--task", "tone", "--guidelines", guidelines)
    command("task", "rename-label", project.location, "bad", "poor", "--task", "tone")
    command("task", "merge-labels", project.location, "fair", "good", "--task", "tone")
    listing = command("task", "list", project.location).stdout
    assert listing == "tone (category): poor, good\nease (rating): 0 to 1\n"
    assert project.task("tone").guidelines == "# Soyez brève, s'il vous plaît"
    assert project.task("ease").scale == Scale(0, 1, 0.25)


def test_a_wrong_call_is_status_2_and_bad_input_is_status_1(project, command):
    command("task", "add", project.location, "ease", "--scale", "five", status=2)
    assert (
        "has no scale"
        in command("task", "add", project.location, "ease", "--scale", "1,5", status=1).stderr
    )


def test_an_argument_in_another_encoding_is_refused(project, command):
    refused = command("task", "add", project.location, "caf\udce9", status=1)
    assert "cannot be written as utf-8" in refused.stderr
    assert project.tasks == []
