// The panel. Names of folders and actions are other people's text, so they only ever go into textContent.

const { app } = require("photoshop");
const grants = require("./panel_grants.js");

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {(id: string, shown: boolean) => void} */
const display = (id, shown) => void (element(id).style.display = shown ? "flex" : "none");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent
 * @param {Tag} tag
 */
function append(parent, tag, text = "") {
  const child = document.createElement(tag);
  if (text) child.textContent = text;
  parent.appendChild(child);
  return child;
}

/**
 * Does something for the user, and shows why if it fails.
 * @param {() => unknown} action
 */
async function attempt(action) {
  element("problem").textContent = "";
  try {
    await action();
  } catch (error) {
    element("problem").textContent = /** @type {Error} */ (error)?.message ?? String(error);
  }
}

/** @type {(target: HTMLElement, action: () => unknown) => void} */
const onClick = (target, action) => target.addEventListener("click", () => attempt(action));

/** @param {import("./bridge").LinkState[]} states one for each paired port */
function showConnection(states) {
  const paired = states.length > 0;
  const connected = states.filter((state) => state === "connected").length;
  const lines = [];
  if (connected > 0) lines.push(connected === 1 ? "Connected to Easel." : `Connected to ${connected} Easel processes.`);
  if (states.includes("mismatched")) lines.push("An Easel of another version is running. Run its easel install photoshop, then restart Photoshop.");
  if (states.includes("unproven")) lines.push("A program without this pairing code was turned away. If it is your Easel, pair again.");
  element("connection").textContent = lines.join(" ") || (paired ? "Waiting for Easel, which connects when it needs Photoshop." : "Not connected.");
  element("connection").className = connected > 0 ? "good" : "";
  element("pairing").textContent = paired ? "Paired." : "Not paired. Run easel install photoshop, and enter the code that it prints.";
  display("when-unpaired", !paired);
  display("when-paired", paired);
}

async function showFolder() {
  element("folder").textContent = (await grants.folder())?.nativePath ?? "None approved.";
}

function showAllowed() {
  const [list, allowed] = [element("allowed"), grants.allowed()];
  list.textContent = allowed.length > 0 ? "" : "None allowed.";
  allowed.forEach(({ set, action }, i) => {
    const row = append(list, "div");
    row.className = "row";
    append(row, "span", `${set}: ${action}`);
    const remove = append(row, "button", "Remove");
    remove.id = `remove-${i}`;
    onClick(remove, () => {
      grants.setAllowed(set, action, false);
      element("actions").textContent = "";
      showAllowed();
    });
  });
}

// Each name costs a round trip to Photoshop, so only one set's actions are listed at a time. Photoshop's collections
// can be indexed, but not all of them can be iterated.
function showSets() {
  element("sets").textContent = element("actions").textContent = "";
  const sets = app.actionTree;
  if (sets.length === 0) element("actions").textContent = "Photoshop has no actions.";
  for (let i = 0; i < sets.length; i++) {
    const button = append(element("sets"), "button", sets[i].name);
    button.id = `set-${i}`;
    onClick(button, () => showActions(sets[i]));
  }
}

/** @param {(typeof app.actionTree)[number]} set */
function showActions({ name: set, actions }) {
  element("actions").textContent = "";
  for (let i = 0; i < actions.length; i++) {
    const action = actions[i].name;
    const label = append(element("actions"), "label");
    const box = append(label, "input");
    box.type = "checkbox";
    box.id = `action-${i}`;
    box.checked = grants.allows(set, action);
    append(label, "span", action);
    box.addEventListener("change", () =>
      attempt(() => {
        grants.setAllowed(set, action, box.checked);
        showAllowed();
      }),
    );
  }
}

/** @param {{pair(code: string): Promise<void>, unpair(): Promise<void>}} pairing */
function start({ pair, unpair }) {
  onClick(element("pair"), async () => {
    await pair(element("code").value);
    element("code").value = "";
  });
  onClick(element("unpair"), unpair);
  onClick(element("choose-folder"), () => grants.chooseFolder().then(showFolder));
  onClick(element("forget-folder"), () => {
    grants.forgetFolder();
    return showFolder();
  });
  onClick(element("list-actions"), showSets);
  refresh();
}

function refresh() {
  attempt(() => {
    showAllowed();
    return showFolder();
  });
}

module.exports = { start, refresh, showConnection };
