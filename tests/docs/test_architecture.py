"""The architecture page is true of the source."""

import re

from manual import REPOSITORY, blocks_of
from samples import subjects

from artifactcheck import rules
from artifactcheck.policy import drafts

PAGE = "docs/architecture.md"


def test_the_example_of_a_kind_works(project, monkeypatch):
    [source] = [block.text for block in blocks_of(PAGE) if block.language == "python"]
    project.write({"kinds/short_files.py": source})
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(project.root / "kinds")])
    monkeypatch.setattr(drafts, "kind_names", rules.kind_names.__wrapped__)
    assert subjects(project.rule("short-files", "max-lines = 1", {"a.css": "\n", "b.css": "\n\n"})) == ["b.css"]


def test_each_folder_is_described():
    folders = {path.parent.name for path in REPOSITORY.glob("artifactcheck/*/__init__.py")}
    assert set(re.findall(r"(?m)^\| `(\w+)/` \|", (REPOSITORY / PAGE).read_text("utf-8"))) == folders
