"""`hosts`: the outside hosts that a build names."""

from artifactcheck.model.snapshot import HostUse, Snapshot
from artifactcheck.model.wording import counted
from artifactcheck.reports._causes import source_of
from artifactcheck.reports._escaping import columns, json_text, safe_line
from artifactcheck.reports.json import VERSION, origin_fields

HEADER = ["host", "use", "CDN", "count", "first place", "package or source"]


def _own_source(row: HostUse) -> str:
    return source_of(row.origin) if row.origin else ""


def host_cells(row: HostUse) -> list[str]:
    place = row.first_place
    use = f"{row.use}, contacted" if row.contacted and row.use == "load" else row.use
    return [row.host, use, "yes" if row.cdn else "no", f"{row.places:,}", place, row.package or _own_source(row)]


def host_fields(row: HostUse) -> dict[str, object]:
    return {
        "host": row.host,
        "use": row.use,
        "cdn": row.cdn,
        "count": row.places,
        "path": row.path,
        "line": row.line,
        "column": row.column,
        "package": row.package,
        "origin": origin_fields(row.origin),
        "contacted": row.contacted,
    }


def as_text(dist: str, snapshot: Snapshot) -> str:
    table = [*columns([HEADER, *map(host_cells, snapshot.hosts)]), ""] if snapshot.hosts else []
    hosts = {row.host for row in snapshot.hosts}
    loaded = sum(row.use == "load" for row in snapshot.hosts)
    total = f"{dist}: {counted(len(hosts), 'outside host')} in {counted(len(snapshot.files), 'file')}, {loaded} loaded"
    if contacted := {row.host for row in snapshot.hosts if row.contacted}:
        total += f", {len(contacted)} contacted"
    return "\n".join([*table, *(safe_line(f"note: {note}") for note in snapshot.notes), safe_line(total)]) + "\n"


def as_json(dist: str, snapshot: Snapshot) -> str:
    hosts = list(map(host_fields, snapshot.hosts))
    return json_text({"version": VERSION, "dist": dist, "notes": snapshot.notes, "hosts": hosts})


HOSTS_VIEWS = {"text": as_text, "json": as_json}
