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

    def build_page(self, workspace: Workspace) -> Page:
        module = import_module(f"annotool.gui.pages.{self.name}")
        return getattr(module, f"{self.name.capitalize()}Page")(workspace)


STEPS = {
    step.name: step
    for step in (
        Step("items", "Items", "rows", "Prepare"),
        Step("corpus", "Corpus", "text-aa", "Prepare"),
        Step("sample", "Sample", "funnel", "Prepare"),
        Step("setup", "Set-up", "sliders-horizontal", "Prepare"),
        Step("team", "Team", "users", "Label"),
        Step(DESK, "Annotate", "note-pencil", "Label"),
        Step("agreement", "Agreement", "handshake", "Evaluate"),
        Step("gold", "Gold", "medal", "Evaluate"),
        Step("score", "Score", "chart-bar", "Evaluate"),
    )
}
