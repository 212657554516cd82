#!/usr/bin/env node
// The npm package's command: finds or sets up a Python that has the dependencies, and hands over to it.
const fs = require("node:fs");
const path = require("node:path");
const { prepared } = require("./environment.js");
const { Interrupted, Refusal, endBy, run, say } = require("./processes.js");
const { emptyEarlierReports } = require("./reports.js");

const NO_VERDICT = 2;
const PACKAGE = path.dirname(__dirname);

function optionsAmong(args) {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
}

function needsPlaywright(options) {
  return options[0] === "--playwright" || options.includes("--browser");
}

/** A standalone package describes its own Python in package.json. */
function bundled(standalone, withBrowser) {
  if (withBrowser && !standalone.browser) {
    throw new Refusal(
      "this standalone package was built without Playwright, which opens a build in a browser",
      "Install the one whose name ends in -browser: `make standalone EXTRA=browser` builds it.",
    );
  }
  return { python: path.join(PACKAGE, standalone.python), source: PACKAGE };
}

async function main(args) {
  emptyEarlierReports(optionsAmong(args));
  const { standalone } = JSON.parse(fs.readFileSync(path.join(PACKAGE, "package.json"), "utf8"));
  const withBrowser = needsPlaywright(optionsAmong(args));
  const { python, source } = standalone ? bundled(standalone, withBrowser) : await prepared(PACKAGE, withBrowser);

  // -I keeps PYTHONPATH, and any .py file of the checked project, from being imported.
  const start = args[0] === "--playwright" ? ["-m", "playwright", ...args.slice(1)] : [starter(source), ...args];
  const { code, signal, error } = await run(python, ["-I", ...start], { stdio: "inherit" });
  if (error) {
    throw new Refusal(
      `${python} does not start: ${error.code}`,
      standalone
        ? "Install the standalone package of this platform. On Linux it needs glibc, which Alpine lacks."
        : "Set ARTIFACTCHECK_CACHE to a folder where programs may run.",
    );
  }
  if (signal) return endBy(signal);
  process.exitCode = code;
}

function starter(source) {
  return path.join(source, "launcher", "start.py");
}

process.exitCode = NO_VERDICT; // until Python has given one
main(process.argv.slice(2)).catch((error) => {
  if (error instanceof Interrupted) return endBy(error.signal);
  say(`artifactcheck: error: ${error.message}`);
  if (error.help) say(`  = help: ${error.help}`);
});
