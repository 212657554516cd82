"""Names what must be fixed, so that a report can tell the findings of several rules as one."""

from artifactcheck.languages.urls import Address

_STYLE_SHEET_HOSTS = {"fonts.gstatic.com": "fonts.googleapis.com", "p.typekit.net": "use.typekit.net"}


def is_font_service(host: str) -> bool:
    return "font" in host or "typekit" in host


def remote_topic(address: Address, destination: str) -> str:
    """Return the topic of a remote URL: the URL itself, but for fonts the service, since one step self-hosts all."""
    if destination == "font" or (destination in ("style", "none") and is_font_service(address.host)):
        return f"fonts of {_STYLE_SHEET_HOSTS.get(address.host, address.host)}"
    return address.subject
