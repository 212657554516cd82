"""The arguments of each command other than `check`, which starts faster without them."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from artifactcheck.cli import BROKEN_POLICY
from artifactcheck.cli.options import Base, Browser, Headers, Jobs, Maps, Mounts, PolicyName, view_named
from artifactcheck.cli.streams import ending_cleanly, finish, progress_line, write, write_file
from artifactcheck.commands.diff.comparison import compare
from artifactcheck.commands.diff.view import DIFF_VIEWS
from artifactcheck.commands.explain import effective_text, explained
from artifactcheck.commands.explain.manual import json_schema
from artifactcheck.commands.hosts import HOSTS_VIEWS
from artifactcheck.commands.init import draft_first_policy
from artifactcheck.commands.init.npm_project import NpmProject
from artifactcheck.commands.init.view import next_steps
from artifactcheck.commands.packages import PACKAGES_VIEWS
from artifactcheck.commands.packages.listing import Listing, gaps_in
from artifactcheck.commands.snapshots import take_snapshots
from artifactcheck.commands.verify import VERIFY_VIEWS, verify_build
from artifactcheck.commands.why import as_text, chain_of_loads
from artifactcheck.engine.collector import SnapshotCollector
from artifactcheck.findings.redaction import Redactor
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.sizes import GrowthLimit
from artifactcheck.policy.discovery import find_policy, policy_in
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import FILE_NAME
from artifactcheck.project.builds import builds_under
from artifactcheck.reports._escaping import safe_line
from artifactcheck.site.deployment import checked_live


def init(
    dist: Annotated[
        Path | None, typer.Argument(metavar="DIST", help="Default: the one build under this folder.")
    ] = None,
    waive_existing: Annotated[
        bool,
        typer.Option("--waive-existing", help="Waive today's findings, except secrets, so that only new ones fail."),
    ] = False,
    extends: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="Build on this policy. Default: the nearest one above, or recommended."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help=f"Overwrite {FILE_NAME}.")] = False,
    jobs: Jobs = None,
) -> None:
    """Write artifactcheck.toml from what the build holds."""
    with ending_cleanly():
        existing = policy_in(Path.cwd())
        if existing and not force:
            raise ArtifactCheckError(f"{existing.name} exists already; pass --force to overwrite it", *_apps_below())
        path = existing or Path.cwd() / FILE_NAME
        with progress_line() as progress:
            options = Options(allow_stale=True, jobs=jobs, progress=progress)
            first_policy = draft_first_policy(dist, path, extends or [], waive_existing, options)
        write_file(path, first_policy.starter.as_toml())
        finish("".join(f"{safe_line(line)}\n" for line in next_steps(first_policy, path)))


def _apps_below() -> list[str]:
    builds = [build for build in builds_under(Path()) if NpmProject.around(build.absolute()).folder != Path.cwd()]
    if not builds:
        return []
    return ["To extend it, run init in the folder of each app. These builds are here:", *map(Path.as_posix, builds)]


def hosts(
    dist: Annotated[str | None, typer.Argument(metavar="DIST", help="Default: the policy's `dist`.")] = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help=", ".join(HOSTS_VIEWS) + ".")] = "text",
    policy: PolicyName = None,
    maps: Maps = None,
    browser: Browser = False,
    jobs: Jobs = None,
) -> None:
    """List every outside host, how it is used, and where."""
    with ending_cleanly(form):
        view = view_named(form, HOSTS_VIEWS)
        found, folder = find_policy(dist, policy)
        with progress_line() as progress:
            options = Options(maps=maps or (), browser=browser, jobs=jobs, progress=progress)
            [snapshot] = take_snapshots([folder], found, SnapshotCollector(digests=False), options)
        assert folder
        finish(view(folder.as_posix(), snapshot))


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The earlier build.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The later build.")],
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help=", ".join(DIFF_VIEWS) + ".")] = "text",
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit 1 if there is a new host.")] = False,
    max_growth: Annotated[
        str | None,
        typer.Option(metavar="5%|20kB", help="Exit 1 if HTML, JS, CSS and wasm have grown by more, in gzip."),
    ] = None,
    maps: Maps = None,
    policy: PolicyName = None,
    jobs: Jobs = None,
) -> None:
    """Show the hosts, files, packages and sizes that changed between two builds."""
    with ending_cleanly(form):
        view = view_named(form, DIFF_VIEWS)
        found, _ = find_policy(new, policy)
        limit = None if max_growth is None else _growth_limit(max_growth)
        with progress_line() as progress:
            collector = SnapshotCollector(gzip=True, packages=True)
            options = Options(maps=maps or (), jobs=jobs, progress=progress)
            before, after = take_snapshots([old, new], found, collector, options)
        changes = compare(old.as_posix(), before, new.as_posix(), after, limit)
        fails = changes.has_grown_too_much or (exit_code and changes.hosts_added)
        finish(view(changes), BROKEN_POLICY if fails else 0)


def _growth_limit(written: str) -> GrowthLimit:
    try:
        return GrowthLimit.of(written)
    except ValueError as error:
        raise ArtifactCheckError(f"--max-growth: {error}") from None


def packages(
    dist: Annotated[str, typer.Argument(metavar="DIST", help="The build.")],
    maps: Maps = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help=", ".join(PACKAGES_VIEWS) + ".")] = "text",
    policy: PolicyName = None,
    jobs: Jobs = None,
) -> None:
    """List the npm packages that ship, with their versions and licences, from source maps."""
    with ending_cleanly(form):
        view, (found, folder) = view_named(form, PACKAGES_VIEWS), find_policy(dist, policy)
        with progress_line() as progress:
            collector = SnapshotCollector(digests=False, lists_hosts=False, packages=True)
            [snapshot] = take_snapshots(
                [folder], found, collector, Options(maps=maps or (), jobs=jobs, progress=progress)
            )
        if snapshot.packages is None:
            raise ArtifactCheckError(
                f"{dist} has no source map that can be read, and packages are read from those",
                "Build with source maps. If they are moved out of the build, pass --maps DIR.",
            )
        if form.lower() in ("cyclonedx", "notices"):  # these go into a file, where nobody would read a note
            write(sys.stderr, "".join(f"note: {safe_line(gap)}\n" for gap in gaps_in(snapshot.packages)))
        finish(view(Listing(dist, snapshot.packages, Redactor(found))))


def why(
    dist: Annotated[str, typer.Argument(metavar="DIST", help="The build.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="A path in the build.")],
    policy: PolicyName = None,
    base: Base = None,
    mount: Mounts = None,
    jobs: Jobs = None,
) -> None:
    """Show the chain of loads from a page to a file. Exit 1: there is none; 2: the file does not ship."""
    with ending_cleanly():
        found, folder = find_policy(dist, policy)
        with progress_line() as progress:
            chain = chain_of_loads(
                folder, file, found, Options(base=base, mounts=mount or (), jobs=jobs, progress=progress)
            )
        finish(as_text(chain), BROKEN_POLICY if chain.links is None else 0)


def verify(
    build: Annotated[str, typer.Argument(metavar="BUILD", help="The folder or archive to deploy, or the site's URL.")],
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="What `--output receipt=FILE` wrote.")],
    sources: Annotated[bool, typer.Option("--sources", help="Also compare today's sources.")] = False,
    policy: Annotated[
        str | None,
        typer.Option("--policy", "-p", metavar="NAME|FILE", help="Fail unless the receipt was made with this policy."),
    ] = None,
    previous: Annotated[
        list[str] | None, typer.Option(metavar="RECEIPT", help="Let this release's hashed files stay. Repeats.")
    ] = None,
    header: Headers = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help="text, json.")] = "text",
) -> None:
    """Prove that a build is the one that passed. Exit 1: it differs, or did not pass; 2: no verdict."""
    with ending_cleanly(form):
        view = view_named(form, VERIFY_VIEWS)
        for role, path in (
            ("build", build),
            ("receipt", receipt),
            *(("previous receipt", each) for each in previous or ()),
        ):
            if not path:
                raise ArtifactCheckError(f"the path of the {role} is empty; is a variable unset?")
        live = checked_live(build if "://" in build else None, header or (), "a URL to verify")
        required = None if policy is None else find_policy(None, policy)[0]
        with progress_line() as progress:
            result = Redactor().throughout(
                verify_build(
                    live or Path(build), Path(receipt), sources, required, list(map(Path, previous or ())), progress
                )
            )
        finish(view(result), 0 if result.ok else BROKEN_POLICY)


def explain(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="With none, the list of names.")] = None,
    effective: Annotated[
        bool, typer.Option("--effective", help="Print the merged policy, with the file of each value.")
    ] = False,
    policy: PolicyName = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of policy files.")] = False,
) -> None:
    """Print the manual of a kind, a rule, a built-in policy or list, or the merged policy."""
    with ending_cleanly():
        if schema:
            finish(json_schema())
        finish(effective_text(name, find_policy(None, policy)[0]) if effective else explained(name, policy))
