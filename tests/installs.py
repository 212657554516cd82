"""Builds with the packages that they were made from."""

import json

from samples import source_map


def installed(name, folder=None, files=None, **manifest):
    """A package beside the build. Its one source, i.js, is `a();`."""
    folder = folder or f"node_modules/{name}"
    fields = {"name": name, "version": "1.2.3", "license": "MIT"} | manifest
    contents = {"package.json": json.dumps(fields), "i.js": "a();"} | (files or {})
    return {f"../{folder}/{path}": content for path, content in contents.items()}


def built_from(sources, script="a.js"):
    """A script with four bytes from each source. `sources` has each one's text, or None."""
    mappings = "AAAA" + ",ICAA" * (len(sources) - 1)
    text = source_map(*sources, mappings=mappings, sourcesContent=list(sources.values()))
    return {script: "a();" * len(sources), f"{script}.map": text}


def shipping(name="left", **more):
    """A build of one installed package."""
    script = f"{name.rpartition('/')[2]}.js"
    return installed(name, **more) | built_from({f"../node_modules/{name}/i.js": "a();"}, script)


def rows(project, files, dist="dist"):
    project.build(files)
    return {row["name"]: row for row in project.json("packages", dist)["packages"]}
