// Posts a Markdown report on a GitHub pull request or a GitLab merge request, and updates it on later runs.
// Usage: node comment.mjs FILE. The comments' API address is in COMMENTS_URL, and a token in COMMENT_TOKEN.
import { readFileSync } from "node:fs";

const MARK = "<!-- artifactcheck -->";
const { COMMENTS_URL, COMMENT_TOKEN, GITLAB_CI } = process.env;

async function call(method, url, body) {
  const headers = { Authorization: `Bearer ${COMMENT_TOKEN}`, "Content-Type": "application/json" };
  const response = await fetch(url, { method, headers, body: body && JSON.stringify({ body }) });
  if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${await response.text()}`);
  return response.json();
}

async function earlierComment() {
  for (let page = 1; ; page++) {
    const comments = await call("GET", `${COMMENTS_URL}?per_page=100&page=${page}`);
    const found = comments.find((comment) => comment.body.startsWith(MARK));
    if (found || comments.length < 100) return found;
  }
}

const report = `${MARK}\n${readFileSync(process.argv[2], "utf8")}`;
const earlier = await earlierComment();
if (!earlier) await call("POST", COMMENTS_URL, report);
else if (GITLAB_CI) await call("PUT", `${COMMENTS_URL}/${earlier.id}`, report);
else await call("PATCH", earlier.url, report);
