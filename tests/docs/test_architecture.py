"""The architecture page is true of the source."""

import re
import runpy

from manual import REPOSITORY, blocks_of

from artifactcheck import rules
from artifactcheck.policy import drafts

PAGE = "docs/architecture.md"


def test_the_example_of_a_kind_passes_its_test(project, monkeypatch):
    kind, test = [block.text for block in blocks_of(PAGE) if block.language == "python"]
    project.write({"kinds/line_count.py": kind, "its_test.py": test})
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(project.root / "kinds")])
    monkeypatch.setattr(drafts, "kind_names", rules.kind_names.__wrapped__)
    runpy.run_path("its_test.py")["test_long_sheets_fail"](project)


def test_each_folder_is_described():
    folders = {path.parent.name for path in REPOSITORY.glob("artifactcheck/*/__init__.py")}
    assert set(re.findall(r"(?m)^\| `(\w+)/` \|", (REPOSITORY / PAGE).read_text("utf-8"))) == folders
