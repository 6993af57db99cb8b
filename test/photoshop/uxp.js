// The `uxp` module. Files are real, but only those in the plug-in's own folders and the one that the user picks can be reached.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { randomUUID } = require("node:crypto");
const r = require("./rules");

const formats = { binary: Symbol("binary"), utf8: Symbol("utf8") };
const bytes = r.rule("an ArrayBuffer or a view of one", (v) => v instanceof ArrayBuffer || ArrayBuffer.isView(v));
const toBuffer = (data) => (ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : Buffer.from(data));

class Disk {
  /** What the user picks when asked for a folder. Null cancels. */
  pick = null;
  /** Whether a click is being handled. */
  gesture = false;
  persistentTokens = new Map();
  secrets = new Map();
  #sessionTokens = new Map();

  constructor(app, home) {
    Object.assign(this, { app, home });
  }

  sessionToken(file) {
    const token = randomUUID();
    this.#sessionTokens.set(token, file);
    return token;
  }

  redeem(token) {
    if (!this.#sessionTokens.has(token)) throw this.app.audit.violation(`a descriptor needs a session token, not ${token}`);
    return this.#sessionTokens.get(token);
  }

  own(name) {
    const folder = path.join(this.home, name);
    fs.mkdirSync(folder, { recursive: true });
    return this.entry(folder);
  }

  /** Returns a File or Folder. As in UXP, a new file is not on the disk until it is written. */
  entry(at, isFolder = fs.statSync(at).isDirectory()) {
    return this.app.handle(isFolder ? "Folder" : "File", { path: at }, {
      name: { value: path.basename(at) },
      nativePath: { value: at },
      isFile: { value: !isFolder },
      isFolder: { value: isFolder },
      delete: { takes: [], later: () => (isFolder ? fs.rmdirSync(at) : fs.unlinkSync(at)) },
      ...(isFolder ? this.#folderMembers(at) : this.#fileMembers(at)),
    });
  }

  #fileMembers(at) {
    const options = r.optional(r.shape({ "format?": r.rule("one of storage.formats", (v) => Object.values(formats).includes(v)) }));
    return {
      read: {
        takes: [options],
        later: ({ format } = {}) => (format === formats.binary ? new Uint8Array(fs.readFileSync(at)).buffer : fs.readFileSync(at, "utf8")),
      },
      write: {
        takes: [r.anything, options],
        later: (data, { format } = {}) => {
          this.app.audit.check(format === formats.binary ? bytes : r.string, data, "what File.write is given");
          fs.writeFileSync(at, toBuffer(data));
        },
      },
    };
  }

  #folderMembers(at) {
    const name = r.rule("a name within the folder", (v) => typeof v === "string" && !path.isAbsolute(v) && !v.split(/[\\/]/).includes(".."));
    return {
      getEntry: { takes: [name], later: (child) => this.entry(path.join(at, child)) },
      getEntries: { takes: [], later: () => fs.readdirSync(at).map((child) => this.entry(path.join(at, child))) },
      createFile: {
        takes: [name, r.optional(r.shape({ "overwrite?": r.boolean }))],
        later: (child, { overwrite } = {}) => {
          if (!overwrite && fs.existsSync(path.join(at, child))) throw new Error("Die Datei ist bereits vorhanden.");
          return this.entry(path.join(at, child), false);
        },
      },
    };
  }
}

function uxpModule(app, manifest, onSetup) {
  const { audit, disk } = app;
  const constants = (type, values) => audit.object(type, Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])));
  const entry = app.is("File", "Folder");
  const localFileSystem = audit.object("localFileSystem", {
    getTemporaryFolder: { takes: [], later: () => disk.own("temp") },
    getDataFolder: { takes: [], later: () => disk.own("data") },
    getFolder: {
      takes: [],
      later: () => {
        if (!disk.gesture) throw app.wouldOpenDialog("getFolder without a click");
        return disk.pick && disk.entry(disk.pick);
      },
    },
    createSessionToken: { takes: [entry], now: (object) => disk.sessionToken(app.handles.get(object).path) },
    createPersistentToken: {
      takes: [entry],
      later: (object) => {
        const token = randomUUID();
        disk.persistentTokens.set(token, app.handles.get(object).path);
        return token;
      },
    },
    getEntryForPersistentToken: { takes: [r.string], later: (token) => disk.entry(disk.persistentTokens.get(token) ?? "") },
  });
  const secureStorage = audit.object("secureStorage", {
    getItem: {
      takes: [r.string],
      later: (key) => {
        if (!disk.secrets.has(key)) throw new Error("Der Schlüssel wurde nicht gefunden.");
        return new Uint8Array(disk.secrets.get(key));
      },
    },
    setItem: { takes: [r.string, r.either(r.string, bytes)], later: (key, value) => void disk.secrets.set(key, Buffer.from(toBuffer(value))) },
    removeItem: { takes: [r.string], later: (key) => void disk.secrets.delete(key) },
  });
  const hooks = r.shape({ "create?": r.callback, "show?": r.callback, "hide?": r.callback, "destroy?": r.callback });
  const panels = r.shape(Object.fromEntries((manifest.entrypoints ?? []).filter(({ type }) => type === "panel").map(({ id }) => [id, hooks])));
  return constants("uxp", {
    storage: constants("storage", { localFileSystem, secureStorage, formats: constants("formats", formats) }),
    host: constants("host", { name: "Photoshop", version: "27.8.0", uiLocale: "de_DE" }),
    versions: constants("versions", { uxp: "uxp-9.3.0", plugin: manifest.version }),
    entrypoints: audit.object("entrypoints", { setup: { takes: [r.shape({ panels, "plugin?": hooks })], now: onSetup } }),
  });
}

module.exports = { Disk, uxpModule, bytes, toBuffer };
