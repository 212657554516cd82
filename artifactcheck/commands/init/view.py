"""What `init` prints: what it wrote, and how to run the check after each build."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from artifactcheck.commands.init import FirstPolicy
from artifactcheck.commands.init.npm_project import NpmProject, relative
from artifactcheck.model.regexes import lazy_regex
from artifactcheck.model.wording import counted
from artifactcheck.policy.discovery import nearest_policy

_PLAIN_PATH = lazy_regex(r"[\w./ -]*")  # my app/dist


def next_steps(first_policy: FirstPolicy, path: Path) -> Iterator[str]:
    starter, project, report = first_policy
    pinned = [
        counted(len(starter.hosts), "allowed host"),
        counted(sum(starter.fonts.values()), "font"),
        counted(len(starter.workers), "worker"),
        counted(len(starter.waivers), "waiver"),
    ]
    yield f"Wrote {path.name} for {starter.dist}: {', '.join(pinned)}."
    if starter.extends != ["recommended"]:
        yield f"It extends {', '.join(starter.extends)}."
    if failing := [rule.id for rule in report.rules if rule.status == "fail"]:
        yield f"The build fails it on {', '.join(failing)}: run `artifactcheck` to see why."
        if not starter.reason:
            yield "To accept today's findings, except secrets, run init again with --force --waive-existing."
    else:
        yield "The build has no errors under it."
    yield ""
    manifest = relative(project.folder / "package.json", path.parent)
    yield from _hook(project, manifest, _check_command(project, path.parent / starter.dist, path))


def _check_command(project: NpmProject, dist: Path, policy: Path) -> str:
    """Return the command that checks the build from the project's folder."""
    words = ["artifactcheck", relative(dist, project.folder)]
    if nearest_policy(dist) != policy or not project.folder.is_relative_to(policy.parent):
        words += ["-p", relative(policy, project.folder)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Quote a word for an npm script. On Windows cmd.exe runs it, which knows only double quotes."""
    if " " in word and _PLAIN_PATH.fullmatch(word):
        return f'"{word}"'
    return shlex.quote(word)


def _hook(project: NpmProject, manifest: str, check: str) -> Iterator[str]:
    script = project.build_script()
    if re.search(r"\bartifactcheck\b", script):
        yield f"The {project.script} script in {manifest} runs the check already."
        return
    if not script:
        yield f"To check every build, end the command that builds it with `&& {check}`."
        return
    yield f'To check every build, change this in the "scripts" of {manifest}:'
    yield f"  {json.dumps(project.script)}: {json.dumps(f'{script} && {check}', ensure_ascii=False)}"
    after = json.dumps(f"post{project.script}")
    yield f"A {after} script is less safe: Yarn 2 and later, pnpm 8 and `--ignore-scripts` skip it in silence."
