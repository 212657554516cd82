"""What a caller asks of the browser."""

from collections.abc import Callable
from typing import NamedTuple

from artifactcheck.graph.load_graph import LoadGraph
from artifactcheck.model import Progress
from artifactcheck.model.observations import BrowserSettings, ImageFormat


class Plan(NamedTuple):
    settings: BrowserSettings
    cleaned: Callable[[str], str] = str  # masks the secrets in a text
    image_formats: tuple[ImageFormat, ...] = ()  # of the screenshots to take
    graph: LoadGraph | None = None  # with it, the lazy modules that no page ran are imported
    progress: Progress | None = None
