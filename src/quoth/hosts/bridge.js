// Written by `quoth setup`, and taken away by `quoth setup --remove`.
// It only carries events to `quoth hook`.
import { spawn } from "node:child_process";

const HOOK = [];
const TOOLS = {}; // those that matter at each event
const SECONDS = 10;

const isWatched = (event, tool) => TOOLS[event].split("|").includes(tool);

// The answer, or {} on any failure. Detached, so that a hook outlives a host that is quitting.
function run(payload) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], detached: true, windowsHide: true };
    const child = spawn(HOOK[0], HOOK.slice(1), { ...options, timeout: SECONDS * 1000 });
    const chunks = [];
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}
