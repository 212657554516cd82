"""One fault of one host, and how the faults of all possible hosts become problems."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from artifactcheck.model.wording import clipped, counted
from artifactcheck.rules._base import Problem
from artifactcheck.site import Line
from artifactcheck.site.build_site import BuildSite
from artifactcheck.site.hosts import Host


class Fault(NamedTuple):
    subject: str
    message: str
    remedy: str
    path: str | None = None
    line: Line | None = None  # of the host's configuration, if that is the cause
    is_warning: bool = False


def problems_of(by_host: Mapping[Host, Iterable[Fault]], site: BuildSite) -> Iterator[Problem]:
    """Yield the problems. Where two hosts are possible, only a line can be at fault, and surely only on both."""
    faults = {host: list(_one_for_each_line(each)) for host, each in by_host.items()}
    if len(faults) == 1:
        yield from (_problem(fault, site) for each in faults.values() for fault in each)
        return
    by_line: dict[tuple[Line, str], list[Fault]] = defaultdict(list)
    for fault in (fault for each in faults.values() for fault in each):
        if fault.line:
            by_line[fault.line, fault.subject].append(fault)
    for first, *others in by_line.values():
        if others:
            message = f"{first.message}; {list(faults)[1].title} does too"
            fault = first._replace(message=message, is_warning=first.is_warning or others[0].is_warning)
        else:
            fault = first._replace(remedy=f"{first.remedy}; if your host is another, set `build.host`", is_warning=True)
        yield _problem(fault, site)


def _one_for_each_line(faults: Iterable[Fault]) -> Iterator[Fault]:
    """Merge the faults that one line causes into the gravest, and count the others."""
    by_line: dict[tuple[Line, str], list[Fault]] = defaultdict(list)
    for fault in faults:
        if fault.line:
            by_line[fault.line, fault.subject].append(fault)
        else:
            yield fault
    for alike in by_line.values():
        first = min(alike, key=lambda fault: fault.is_warning)
        more = f" (and so for {counted(len(alike) - 1, 'more file')})" if len(alike) > 1 else ""
        yield first._replace(message=first.message + more)


def _problem(fault: Fault, site: BuildSite) -> Problem:
    problem = Problem(fault.subject, fault.message, fault.remedy, path=fault.path, is_warning=fault.is_warning)
    if (line := fault.line) is None:
        return problem
    if f"`{clipped(line.text, 100)}`" not in fault.message:
        problem = problem._replace(message=f"{fault.message}, because of `{clipped(line.text, 100)}` in {line.file}")
    if not line.number or line.file not in site.files.sizes or line.file.endswith(".toml"):
        return problem
    *before, text = site.open(line.file).text.split(b"\n", line.number)[: line.number]
    start = sum(map(len, before)) + len(before)
    return problem._replace(path=line.file, span=(start + len(text) - len(text.lstrip()), start + len(text)))
