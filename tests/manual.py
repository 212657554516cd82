"""Reads the README and the pages under docs/, and runs their commands."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

REPOSITORY = Path(__file__).resolve().parent.parent
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in REPOSITORY.glob("docs/*.md"))]
# The rule reference is generated, and its examples are tested with the kinds. The other two are for contributors.
USER_PAGES = [page for page in PAGES if Path(page).stem not in ("rules", "architecture", "performance")]


class Block(NamedTuple):
    section: str  # such as "docs/ci.md#formats"
    language: str
    text: str


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse((REPOSITORY / page).read_text("utf-8"))


def anchor(heading):
    """As GitHub writes it."""
    return "".join(sign for sign in heading.lower().replace(" ", "-") if sign.isalnum() or sign in "-_")


def inlines_of(page, *types):
    return [child for token in tokens_of(page) for child in token.children or () if child.type in types]


def blocks_of(page):
    tokens, section = tokens_of(page), page
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            section = f"{page}#{anchor(tokens[index + 1].content)}"
        elif token.type in ("fence", "code_block"):
            yield Block(section, token.info, token.content)


BLOCKS = [block for page in USER_PAGES for block in blocks_of(page)]


def texts(section, language):
    found = [block.text for block in BLOCKS if (block.section, block.language) == (section, language)]
    assert found, f"{section} has no {language} block"
    return found


def commands(section):
    return "".join(texts(section, "sh")).splitlines()


def shell(command, folder=".", env=None):
    bash = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(bash, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def run_as_shown(command, folder=".", env=None):
    """It must pass, unless its comment starts with "fails". Returns its stdout."""
    done = shell(command, folder, env)
    assert done.returncode == (1 if "# fails" in command else 0), f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout
