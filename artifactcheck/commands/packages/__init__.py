"""`packages`: the npm packages that a build ships."""

from artifactcheck.commands.packages.cyclonedx import as_cyclonedx
from artifactcheck.commands.packages.listing import as_json, as_text
from artifactcheck.commands.packages.notices import as_notices

PACKAGES_VIEWS = {"text": as_text, "json": as_json, "cyclonedx": as_cyclonedx, "notices": as_notices}
