"""`--screenshots`: a PNG file for each page that the browser opened."""

import os
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.observations import Visit

_LONGEST_NAME = 80


def check_folder(folder: Path, build: Path) -> None:
    """Raise if the screenshots could not go there, before any page is opened."""
    if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(build)):
        raise ArtifactCheckError(f"--screenshots: {folder.as_posix()} lies inside the build, and would ship with it")
    if folder.exists() and not folder.is_dir():
        raise ArtifactCheckError(f"--screenshots: {folder.as_posix()} is a file; name a folder")


def write_screenshots(folder: Path, visits: list[Visit], cleaned: Callable[[str], str]) -> None:
    """Write /orders/7 as page-orders-7.png. A page with no screenshot keeps none from an earlier run."""
    names: set[str] = set()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for visit in visits:
            stem = "-".join(re.findall(r"\w+", unquote(cleaned(visit.page)).lower()))[:_LONGEST_NAME] or "index"
            candidates = (f"page-{stem}.png" if number == 1 else f"page-{stem}-{number}.png" for number in count(1))
            names.add(name := next(each for each in candidates if each not in names))
            (folder / name).unlink(missing_ok=True)
            if png := dict(visit.screenshots).get("png"):
                (folder / name).write_bytes(png)
    except OSError as error:
        raise ArtifactCheckError(f"--screenshots: {folder.as_posix()} cannot be written: {error.strerror}") from None
