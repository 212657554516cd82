import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from samples import FETCHES_CDN

REPOSITORY = Path(__file__).resolve().parent.parent


def test_a_wheel_built_from_the_sdist_runs_on_its_own_policies(project):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", "built", REPOSITORY], check=True)
    with zipfile.ZipFile(next(Path("built").glob("*.whl"))) as wheel:
        wheel.extractall("installed")
    offline = project.root / "installed/artifactcheck/policies/offline.toml"
    assert (offline.parents[1] / "browser/probe.js").is_file()
    offline.write_text(offline.read_text("utf-8") + 'help = "from the wheel"\n', "utf-8")
    project.build({"a.js": FETCHES_CDN})
    done = project.spawn("dist", "-p", "offline", "--format", "json", env={"PYTHONPATH": os.path.abspath("installed")})
    assert [finding["help"] for finding in json.loads(done.stdout)["findings"]] == ["from the wheel"]
