"""`init`: drafts a first policy that pins what is true of a build today."""

import os
from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import tomli_w

from artifactcheck.commands.check import run_check
from artifactcheck.commands.init.domains import hosts_under, own_domains
from artifactcheck.commands.init.npm_project import NpmProject, relative
from artifactcheck.commands.init.parents import parents_of
from artifactcheck.commands.init.starter import LOADS, Starter
from artifactcheck.commands.init.sveltekit import sveltekit_base
from artifactcheck.commands.init.waivers import waivers_for
from artifactcheck.engine.collector import SnapshotCollector
from artifactcheck.engine.pipeline import run_pipeline
from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import type_of
from artifactcheck.files.globs import escaped
from artifactcheck.findings.redaction import Redactor
from artifactcheck.findings.run_context import RunContext
from artifactcheck.graph.links import links_in
from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.languages.host_lists import HostList
from artifactcheck.languages.urls import address_of
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.hashes import HASH, unhashed
from artifactcheck.model.links import WORKERS
from artifactcheck.model.report import Report
from artifactcheck.policy.loading import load_policy
from artifactcheck.policy.options import Options
from artifactcheck.policy.tables import Policy
from artifactcheck.project.builds import builds_under, list_build, served_build
from artifactcheck.project.frameworks import client_folders
from artifactcheck.project.hosting import hosting_of
from artifactcheck.rules.fonts import font_format
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.deployment import base_of


class FirstPolicy(NamedTuple):
    starter: Starter
    project: NpmProject
    report: Report  # of the new policy


def _only_build(folders: list[Path], policy: Policy) -> Path:
    found = []
    for folder in folders:
        with suppress(ArtifactCheckError):
            found.append(list_build(folder, policy).root)
    if len(found) > 1:
        advice = "Run init in each app's own folder, or name one: artifactcheck init DIST"
        raise ArtifactCheckError("there are several builds here:", *(folder.as_posix() for folder in found), advice)
    if not found:
        raise ArtifactCheckError("there is no dist, build or out folder with a build here", "Build first, or name it.")
    return found[0]


def _fonts(site: BuildSite) -> Counter[str]:
    formats: Counter[str] = Counter()
    for path in site.files.sizes:
        with suppress(ValueError):
            if site.files.type_of(path) == "font":
                formats[font_format(site.open(path).content)] += 1
    return formats


def _workers(graph: LoadGraph) -> list[str]:
    scripts = [path for path in graph.files.sizes if type_of(path) == "js"]
    paths = {path for path in scripts if "worker" in path.rpartition("/")[2].lower()}
    paths |= {edge.path for _, edge in graph.edges() if edge.destination in (*WORKERS, "unknown")}
    names = {unhashed(path) for path in paths.intersection(scripts) if path.isprintable()}
    return sorted(filter(_can_be_pinned, names))


def _can_be_pinned(name: str) -> bool:
    """True if the name has a hash, and letters before it: `map-[hash].js`, but not `482.[hash].js`."""
    stem, content_hash, _ = name.rpartition("/")[2].partition(HASH)
    return bool(content_hash) and any(map(str.isalpha, stem))


def _is_host(host: str) -> bool:
    with suppress(ValueError):
        return not HostList([host]).everything
    return False


def _tried(starter: Starter, dist: Path, path: Path, options: Options) -> tuple[Policy, Report]:
    policy = load_policy(path, starter.as_toml())
    return policy, run_check(dist, policy, options)


def _denied_by_name(inherited: Policy, host: str) -> bool:
    """True if the inherited `deny` names the host. An exact `allow` entry would override that."""
    written = inherited.written_rules.get(LOADS)
    named = [entry for entry, _ in written.entries("deny") if entry != "*"] if written else []
    address = address_of(f"https://{host}/")
    return bool(address and HostList(named).names(address))


def _runs_under_any_base(site: BuildSite) -> bool:
    links = links_in(site.open(site.files.entry)) if site.files.entry and not site.is_declared else None
    return links is not None and not any(link.url and link.url.startswith("/") for link in links)


def _draft(
    dist: Path, parents: list[str], inherited: Policy, options: Options
) -> tuple[Starter, NpmProject, BuildFiles]:
    """Return a starter with all that is known before the policy has been tried on the build."""
    here, absolute = Path.cwd(), Path(os.path.abspath(dist))
    build = served_build(list_build(dist, inherited), inherited)
    if inherited.base is None and build.site.base == "/" and (base := sveltekit_base(build.site)):
        build = served_build(build.files, Options(base=base).applied_to(inherited))
    site = build.site
    if here.is_relative_to(dist.resolve()):
        raise ArtifactCheckError("run init from the project's folder: a policy inside the build would ship with it")
    project = NpmProject.around(absolute)
    starter = Starter(parents, inherited, relative(absolute, here), project.command(here), site.base)
    host, url = hosting_of(absolute, project.folder)
    # A `homepage` may be the project's, and not this build's: the build must fit its path.
    if url and not inherited.deployment.url and (base_of(url) == site.base or _runs_under_any_base(site)):
        starter.url = url
    starter.host = "" if inherited.deployment.host else host or ""
    starter.sources = project.sources(absolute, here)
    starter.mounts = [mount.prefix for mount in site.mounts if mount.prefix not in inherited.mounts]
    snapshot = run_pipeline(RunContext.of(build, inherited), options, SnapshotCollector(digests=False), True).snapshot
    assert snapshot
    starter.domains = list(filter(_is_host, own_domains(snapshot.hosts, project.dotenv_text())))
    starter.hosts_in_domains = list(filter(_is_host, hosts_under(starter.domains, snapshot.hosts)))
    if (entry := build.files.entry) and entry.isprintable():
        starter.entry = escaped(entry)
    starter.fonts, starter.workers = _fonts(site), _workers(build.graph)
    starter.forget_secrets(Redactor(inherited).cleaned)
    return starter, project, build.files


def _fit_to(report: Report, starter: Starter) -> None:
    """Drop the workers whose rule fails, and allow the hosts that the build loads from."""
    failing = {finding.rule for finding in report.findings}
    starter.workers = [name for rule_id, name in starter.worker_rules().items() if rule_id not in failing]
    loaded = {finding.group for finding in report.findings if finding.rule == LOADS}
    starter.hosts = sorted(host for host in loaded if _is_host(host) and not _denied_by_name(starter.inherited, host))


def draft_first_policy(
    dist: Path | None, path: Path, extends: list[str], waive_existing: bool, options: Options
) -> FirstPolicy:
    """Draft a policy for `path`, in the working directory, and try it on the build."""
    parents = parents_of(path, extends)
    inherited = load_policy(path, tomli_w.dumps({"extends": parents}))
    if dist is None:
        dist = _only_build(builds_under(Path()), inherited)
    elif folders := client_folders(dist):
        dist = _only_build(folders, inherited)
    starter, project, files = _draft(dist, parents, inherited, options)
    _, report = _tried(starter, dist, path, options)
    _fit_to(report, starter)
    policy, report = _tried(starter, dist, path, options)
    if waive_existing:
        present = [each for each in report.findings if each.waivable and not policy.rules[each.rule].secrets]
        starter.waivers = list(waivers_for(present, files))
        starter.reason = f"Present on {date.today()}, when the policy was written"
        _, report = _tried(starter, dist, path, options)
    return FirstPolicy(starter, project, report)
