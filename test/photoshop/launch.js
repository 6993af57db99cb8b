// Runs a plug-in in the double of Photoshop: node launch.js PLUGIN_FOLDER
//
// Each line of input is a request, {"id": 1, "do": "start", ...}, with a verb from control.js. Each line of output
// is {"id": 1, "result": ...} or {"id": 1, "error": "..."}. When the input ends, the launcher prints any violations
// and exits, with status 1 if there were some.
"use strict";

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { verbs } = require("./control");
const { Double } = require("./double");

const folder = process.argv[2];
const home = fs.mkdtempSync(path.join(os.tmpdir(), "photoshop-double-"));
const double = new Double(JSON.parse(fs.readFileSync(path.join(folder, "manifest.json"), "utf8")), home);
const table = verbs(double, folder);

process.on("uncaughtException", (error) => double.audit.violation(`nothing caught ${error?.stack ?? error}`));

async function answer(line) {
  let id;
  try {
    const request = JSON.parse(line);
    id = request.id;
    if (!Object.hasOwn(table, request.do)) throw new Error(`there is no verb ${request.do}`);
    return { id, result: (await table[request.do](request)) ?? null };
  } catch (error) {
    return { id, error: String(error?.stack ?? error) };
  }
}

async function serve() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const reply = JSON.stringify(await answer(line));
    await new Promise((resolve) => process.stdout.write(`${reply}\n`, resolve));
  }
  const violations = double.violations();
  for (const violation of violations) console.error(violation);
  fs.rmSync(home, { recursive: true, force: true });
  process.exit(violations.length ? 1 : 0);
}

serve();
