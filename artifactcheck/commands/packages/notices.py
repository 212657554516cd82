"""Prints each package of a build with the text of its licence."""

from artifactcheck.commands.packages.listing import Listing
from artifactcheck.model.packages import Copy
from artifactcheck.packages.installed import InstalledPackage
from artifactcheck.reports._escaping import printable

_RULE = "-" * 80


def _notice(name: str, copy: Copy) -> str:
    heading = name if name == copy.name else f"{name}, published as {copy.name}"
    texts = InstalledPackage(copy.on_disk).license_texts() if copy.on_disk else []
    absent = "The package has no licence file." if copy.on_disk else "The text of its licence was not found."
    title = f"{heading} {copy.version or '(version unknown)'}\nLicence: {copy.license or 'unknown'}"
    return "\n\n".join([_RULE, title, *(texts or [absent])])


def as_notices(listing: Listing) -> str:
    packages = sorted(listing.shipped.packages, key=lambda package: package.name)
    notices = dict.fromkeys(_notice(package.name, copy) for package in packages for copy in package.installs)
    text = "\n\n".join(["This software includes the following third-party packages.", *notices])
    return "".join(f"{printable(line.expandtabs())}\n" for line in listing.redactor.cleaned(text).splitlines())
