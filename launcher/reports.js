// Empties the earlier reports that `--output` names, so that a run which never reaches Python leaves none green.
const fs = require("node:fs");

const HEAD = 20_000; // characters in which a report shows its format
// How each format starts: the SIGNATURE of each file in artifactcheck/reports.
const SIGNATURES = [
  /^::(?:error|warning|notice) .*title=artifactcheck/,
  /^\[(?:\]\s*$|\s*\{\s*"description": .*\s*"check_name": )/,
  /^<!doctype html>.*\(artifactcheck\)<\/title>/s,
  /^\{\s*"version": 1,\s*"ok": /,
  /^<\?xml .*\s*<testsuites .*name="artifactcheck"/,
  /^## artifactcheck: (?:OK|PARTIAL|FAILED|NO VERDICT)(?:\r?\n| for )/,
  /^\{\s*"_type": .*"predicateType": "urn:artifactcheck:/s,
  /^\{\s*"\$schema": .*"driver": \{\s*"name": "artifactcheck"/s,
  /^(?:artifactcheck: error: |.*: [\d,]+ files?, policy )/,
];
const STREAM = /^\/(?:dev\/std|dev\/fd\/|proc\/self\/fd\/)/; // appended to, even where it leads to a file

function outputFiles(options) {
  const words = options.flatMap((word) => (word.startsWith("--output=") ? ["--output", word.slice(9)] : [word]));
  const requests = words.filter((_, index) => words[index - 1] === "--output");
  return requests.map((request) => request.slice(request.indexOf("=") + 1));
}

function holdsReport(file) {
  if (STREAM.test(file) || !fs.statSync(file).isFile()) return false;
  const head = fs.readFileSync(file, "utf8").slice(0, HEAD);
  return SIGNATURES.some((signature) => signature.test(head));
}

function emptyEarlierReports(options) {
  for (const file of outputFiles(options)) {
    try {
      if (holdsReport(file)) fs.truncateSync(file);
    } catch {
      // There is no such file yet, or the check will say why it cannot be written.
    }
  }
}

module.exports = { emptyEarlierReports };
