"""The hosts whose configuration ships in the build, one file for each."""

from artifactcheck.files.build_files import BuildFiles
from artifactcheck.files.filetypes import HEADERS, REDIRECTS
from artifactcheck.site.deployment import Deployment
from artifactcheck.site.hosts._host import Host, is_for_visitors

__all__ = ["Host", "is_for_visitors", "possible_hosts"]


def possible_hosts(files: BuildFiles, base: str, deployment: Deployment) -> list[Host]:
    """Return the named host; else the one that `_redirects` and `_headers` are written for, or both that read them."""
    if not deployment.host and REDIRECTS not in files.sizes and HEADERS not in files.sizes:
        return []
    from artifactcheck.site.hosts.cloudflare_pages import CloudflarePages
    from artifactcheck.site.hosts.github_pages import GitHubPages
    from artifactcheck.site.hosts.netlify import Netlify

    if deployment.host == "github-pages":
        return [GitHubPages(files, base)]
    if deployment.host == "cloudflare-pages":
        return [CloudflarePages(files, base)]
    netlify = Netlify(files, base, deployment.netlify_toml)
    if deployment.host:
        return [netlify]
    both = (netlify, CloudflarePages(files, base))
    return [host for host in both if host.is_written_for] or list(both)
