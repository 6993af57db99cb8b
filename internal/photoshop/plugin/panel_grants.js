// What the user has granted in the panel: a folder, and some actions. No command can change either.

const { localFileSystem } = require("uxp").storage;

/** Returns null if none was approved, or it has since been moved or deleted. */
async function folder() {
  const token = localStorage.getItem("folder");
  try {
    return token ? /** @type {import("uxp").Folder} */ (await localFileSystem.getEntryForPersistentToken(token)) : null;
  } catch {
    return null;
  }
}

/** Photoshop shows its picker only in answer to a click. */
async function chooseFolder() {
  const chosen = await localFileSystem.getFolder();
  if (chosen) localStorage.setItem("folder", await localFileSystem.createPersistentToken(chosen));
}

const forgetFolder = () => localStorage.removeItem("folder");

/** @returns {import("./bridge").AllowedAction[]} */
const allowed = () => JSON.parse(localStorage.getItem("actions") ?? "[]");

/** @type {(set: string, action: string) => boolean} */
const allows = (set, action) => allowed().some((entry) => entry.set === set && entry.action === action);

/** @type {(set: string, action: string, allow: boolean) => void} */
function setAllowed(set, action, allow) {
  const others = allowed().filter((entry) => entry.set !== set || entry.action !== action);
  localStorage.setItem("actions", JSON.stringify(allow ? [...others, { set, action }] : others));
}

module.exports = { folder, chooseFolder, forgetFolder, allowed, allows, setAllowed };
