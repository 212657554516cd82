"""Prints the packages of a build as a CycloneDX 1.6 bill of materials."""

from artifactcheck.commands.packages.listing import Listing, gaps_in
from artifactcheck.model import VERSION
from artifactcheck.model.packages import Copy
from artifactcheck.packages import spdx
from artifactcheck.reports._escaping import json_text


def _purl(copy: Copy) -> str:
    from packageurl import PackageURL

    scope, _, name = copy.name.rpartition("/")
    return str(PackageURL("npm", scope, name, copy.version))


def _license(declared: str) -> dict[str, object]:
    """Return an SPDX id, an expression of such ids, or else the package's own words."""
    expression = spdx.normalized(declared)
    if expression is None:
        return {"license": {"name": declared}}
    return {"license": {"id": expression}} if expression in spdx.ids() else {"expression": expression}


def _component(purl: str, copy: Copy) -> dict[str, object]:
    scope, _, name = copy.name.rpartition("/")
    fields = {
        "type": "library",
        "bom-ref": purl,
        "group": scope,
        "name": name,
        "version": copy.version,
        "licenses": copy.license and [_license(copy.license)],
        "purl": purl,
    }
    return {key: value for key, value in fields.items() if value}


def as_cyclonedx(listing: Listing) -> str:
    """Return the bill. It has no time, serial number or path of the build, so one build always gives the same bytes."""
    shipped = listing.shipped
    copies = [copy for package in shipped.packages for copy in package.installs]
    by_purl = {_purl(copy): copy for copy in sorted(copies, key=lambda copy: bool(copy.license))}
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "lifecycles": [{"phase": "post-build"}],
            "tools": {"components": [{"type": "application", "name": "artifactcheck", "version": VERSION}]},
            "properties": [{"name": "artifactcheck:note", "value": gap} for gap in gaps_in(shipped)],
        },
        "components": [_component(purl, by_purl[purl]) for purl in sorted(by_purl)],
        "compositions": [{"aggregate": "incomplete" if shipped.without_map else "complete"}],
    }
    return json_text(bill)
