"""The pages, in the order of the work. Each one's module loads when it is first shown."""

from dataclasses import dataclass
from importlib import import_module

from annotool.gui.page import Page
from annotool.gui.workspace import Workspace

DESK = "annotate"


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    icon: str
    stage: str
    summary: str

    def build_page(self, workspace: Workspace) -> Page:
        module = import_module(f"annotool.gui.pages.{self.name}")
        return getattr(module, f"{self.name.capitalize()}Page")(workspace)


STEPS = {
    step.name: step
    for step in (
        Step("items", "Items", "rows", "Prepare", "Import texts or labels, and look through them."),
        Step("corpus", "Corpus", "text-aa", "Prepare", "See what the texts are made of."),
        Step("sample", "Sample", "funnel", "Prepare", "Draw the items that are worth labelling."),
        Step(
            "setup",
            "Set-up",
            "sliders-horizontal",
            "Prepare",
            "Write the question, its labels and its guidelines.",
        ),
        Step("team", "Team", "users", "Label", "Share out the items, and gather the answers."),
        Step(
            DESK, "Annotate", "note-pencil", "Label", "Answer by keyboard, blind to everyone else."
        ),
        Step(
            "agreement",
            "Agreement",
            "handshake",
            "Evaluate",
            "Measure how far the annotators agree, and where not.",
        ),
        Step(
            "gold",
            "Gold",
            "medal",
            "Evaluate",
            "Settle disputes, set unclear items aside, freeze a version.",
        ),
        Step(
            "score",
            "Score",
            "chart-bar",
            "Evaluate",
            "Compare systems' outputs with a frozen version.",
        ),
    )
}
