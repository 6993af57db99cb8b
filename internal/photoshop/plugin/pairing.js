// The pairing code, PORTS/SECRET, and where it is kept.

const { secureStorage } = require("uxp").storage;

/** @typedef {import("./bridge").Pairing} Pairing */

const key = "pairing";

/**
 * @param {string} code as a person typed or pasted it
 * @returns {Pairing | null}
 */
function parse(code) {
  const parts = /^(\d{4,5}(?:[-,]\d{4,5})*)\/([A-Z2-7]{26})$/.exec(code.replace(/\s/g, "").toUpperCase());
  if (!parts) return null;
  const ports = [];
  for (const range of parts[1].split(",")) {
    const [first, last = first] = range.split("-").map(Number);
    for (let port = first; port <= last; port++) ports.push(port);
  }
  return ports.length > 0 && ports.length <= 32 && ports.every((port) => port <= 65535) ? { ports, secret: parts[2] } : null;
}

/** Adobe warns that secure storage can lose what it holds. The plug-in is then simply not paired. */
async function load() {
  try {
    return parse(String.fromCharCode(...(await secureStorage.getItem(key))));
  } catch {
    return null;
  }
}

/** @param {string} code */
async function save(code) {
  const pairing = parse(code);
  if (!pairing) throw new Error("That is not a whole pairing code. It is numbers, a slash, and 26 letters and digits.");
  await secureStorage.setItem(key, `${pairing.ports.join(",")}/${pairing.secret}`);
  return pairing;
}

const forget = () => secureStorage.removeItem(key);

module.exports = { load, save, forget };
