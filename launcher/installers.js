// Finds uv or a fit Python, and fills a virtual environment with it.
const fs = require("node:fs");
const path = require("node:path");
const { Refusal, runQuietly } = require("./processes.js");

const OLDEST_PYTHON = "3.11";
const ON_WINDOWS = process.platform === "win32";
const ON_ALPINE = fs.existsSync("/etc/alpine-release");
// Numbered names first: `python3` may be newer than the pinned wheels.
const NAMES = ON_WINDOWS
  ? ["py", "python", "python3"]
  : ["python3.14", "python3.13", "python3.12", "python3.11", "python3", "python"];

// Python 2 must be able to run this too, to be told that it is too old.
const PROBE = `
import json, os, platform, sys, sysconfig
fault = None
if sys.version_info < (${OLDEST_PYTHON.replace(".", ", ")}):
    fault = "is Python " + platform.python_version()
elif platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
    fault = "is no standard CPython, which the compiled dependencies need"
else:
    try:
        import ensurepip, venv
    except ImportError:
        fault = "cannot make a virtual environment (on Debian and Ubuntu: apt install python3-venv)"
print(json.dumps({"program": os.path.realpath(sys.executable), "fault": fault}))
`;

const NO_WHEEL_ON_ALPINE =
  "google-re2 has no wheel for Alpine. Run the check in an image with glibc, such as Debian's; " +
  "see docs/install.md in artifactcheck's repository.";

function pythonIn(venv) {
  return path.join(venv, ON_WINDOWS ? "Scripts/python.exe" : "bin/python");
}

/** A name that does not run, such as an idle pyenv shim or Windows' shortcut to its store, gives null. */
async function probe(name) {
  // The working directory leaves the search path before any import: Python 2 has no -I.
  const { code, stdout } = await runQuietly(name, ["-E", "-c", `import sys; del sys.path[0]${PROBE}`]);
  const answer = stdout.split("\n").find((line) => line.startsWith("{"));
  return code === 0 && answer ? JSON.parse(answer) : null;
}

function withPip(python) {
  return {
    name: python,
    advice: "The first run needs PyPI, or a mirror in PIP_INDEX_URL. A standalone package needs neither.",
    commands: (venv, pins) => [
      [python, "-I", "-m", "venv", venv],
      // Under PIP_USER=yes, pip would refuse to install into a virtual environment.
      [pythonIn(venv), "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-user", "--no-deps", "-r", pins],
    ],
  };
}

const WITH_UV = {
  name: "uv",
  advice: "The first run needs PyPI, or a mirror in UV_DEFAULT_INDEX. To use pip instead, set ARTIFACTCHECK_PYTHON.",
  commands: (venv, pins) => [
    ["uv", "venv", "--no-project", "--python", `cpython>=${OLDEST_PYTHON}`, venv],
    ["uv", "pip", "install", "--python", pythonIn(venv), "--compile-bytecode", "--no-deps", "-r", pins],
  ],
};

async function namedInstaller(name) {
  const found = await probe(name);
  if (found && !found.fault) return withPip(found.program);
  throw new Refusal(
    `ARTIFACTCHECK_PYTHON names ${name}, which ${found ? found.fault : "does not run as a Python"}`,
    `Name a Python ${OLDEST_PYTHON} or later, or unset the variable.`,
  );
}

async function findInstaller() {
  if (process.env.ARTIFACTCHECK_PYTHON) return namedInstaller(process.env.ARTIFACTCHECK_PYTHON);
  if ((await runQuietly("uv", ["--version"])).code === 0) return WITH_UV;
  const unfit = [];
  for (const name of NAMES) {
    const found = await probe(name);
    if (!found) continue;
    if (!found.fault) return withPip(found.program);
    unfit.push(`\n  ${name} ${found.fault}`);
  }
  throw new Refusal(
    `found neither uv nor a fit Python (${OLDEST_PYTHON} or later) on PATH, so nothing was checked${unfit.join("")}`,
    ON_ALPINE
      ? NO_WHEEL_ON_ALPINE
      : "Install uv or Python, or name a Python in ARTIFACTCHECK_PYTHON. " +
          "Or install artifactcheck's standalone package, which holds its own.",
  );
}

/** Runs one command of the set-up, away from the checked project's own Python settings. Returns its stdout. */
async function step(installer, [program, ...args], folder) {
  const { code, stdout, stderr, error } = await runQuietly(program, args, folder);
  if (code === 0) return stdout;
  const lastLines = (error?.message ?? stdout + stderr).trim().split("\n").slice(-15);
  throw new Refusal(
    `the set-up with ${installer.name} failed, so nothing was checked\n  | ${lastLines.join("\n  | ")}`,
    ON_ALPINE ? NO_WHEEL_ON_ALPINE : installer.advice,
  );
}

module.exports = { ON_ALPINE, findInstaller, pythonIn, step };
