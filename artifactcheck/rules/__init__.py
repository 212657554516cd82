"""One file for each kind of rule, found by its name: its manual, its options and its check."""

import importlib
import pkgutil
from functools import cache

from artifactcheck.rules._base import AnyRule, Rule


@cache
def kind_names() -> list[str]:
    return [each.name.replace("_", "-") for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]


def kind_named(name: str) -> type[AnyRule]:
    """Return the one rule class that the kind's file defines."""
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    classes = (each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Rule))
    return next(each for each in classes if each.__module__ == module.__name__)
