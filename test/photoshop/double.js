// Puts the double together, and runs a plug-in in it with only what UXP offers.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const timers = require("node:timers");
const vm = require("node:vm");
const { randomFillSync } = require("node:crypto");
const { Application } = require("./application");
const { Audit } = require("./audit");
const { Clock } = require("./clock");
const { Formats } = require("./formats");
const { Page } = require("./page");
const { photoshopModule } = require("./photoshop");
const r = require("./rules");
const { Disk, uxpModule } = require("./uxp");
const { webSocketClass } = require("./websocket");

// The language's own globals, less those that compile text, which UXP forbids by default.
const language = Object.getOwnPropertyNames(vm.runInNewContext("globalThis"))
  .filter((name) => !["eval", "Function", "WebAssembly", "globalThis", "console", "undefined"].includes(name));

class Double {
  clock = new Clock();
  sockets = new Set();
  localStorage = new Map();
  #modules = new Map();
  #panels = {};

  /** `home` is a scratch folder for the plug-in's own files. */
  constructor(manifest, home) {
    this.manifest = manifest;
    this.audit = new Audit(manifest.host.minVersion);
    this.app = new Application(this.audit);
    Object.assign(this.app, { disk: new Disk(this.app, home), formats: new Formats(this.app) });
    this.photoshop = photoshopModule(this.app);
    this.uxp = uxpModule(this.app, manifest, ({ panels }) => { this.#panels = panels; });
  }

  /** Everything that the plug-in has done wrong, counting images that it still holds. */
  violations() {
    return [...this.audit.violations, ...[...this.app.images].map(({ origin }) => `the image from ${origin} was not disposed of`)];
  }

  /** Loads the plug-in in a folder, and shows its panel. */
  start(folder) {
    this.page = new Page(this.app, fs.readFileSync(path.join(folder, this.manifest.main), "utf8"));
    const globals = this.#globals();
    for (const script of this.page.scripts) this.#load(path.resolve(folder, script), globals);
    for (const panel of Object.values(this.#panels)) panel.show?.();
  }

  #globals() {
    const { audit, localStorage } = this;
    const log = { value: console.error };
    const offered = {
      setTimeout: (run, delay) => this.clock.set(run, delay),
      setInterval: (run, delay) => Number(timers.setInterval(run, delay)),
      clearTimeout: (id) => this.clock.clear(id),
      clearInterval: timers.clearInterval,
      console: audit.object("console", { log, info: log, warn: log, error: log }),
      crypto: audit.object("crypto", { getRandomValues: { takes: [r.rule("a typed array", ArrayBuffer.isView)], now: randomFillSync } }),
      document: this.page.document,
      WebSocket: webSocketClass(audit, this.manifest, this.sockets),
      localStorage: audit.object("localStorage", {
        getItem: { takes: [r.string], now: (key) => localStorage.get(key) ?? null },
        setItem: { takes: [r.string, r.string], now: (key, value) => void localStorage.set(key, value) },
        removeItem: { takes: [r.string], now: (key) => void localStorage.delete(key) },
      }),
    };
    return { ...Object.fromEntries(language.map((name) => [name, globalThis[name]])), ...offered };
  }

  // The globals are parameters, and any other free name falls through to a trap. A context of its own would give the
  // plug-in other arrays and errors than the double's, which UXP does not.
  #load(file, globals) {
    if (this.#modules.has(file)) return this.#modules.get(file).exports;
    const module = { exports: {} };
    this.#modules.set(file, module);
    const refuse = (_, name) => {
      if (typeof name === "symbol" || name === "undefined") return undefined;
      throw this.audit.violation(`${name} is not a confirmed global of UXP`);
    };
    const require = (name) => {
      if (name === "photoshop" || name === "uxp") return this[name];
      if (!name.startsWith("./")) throw this.audit.violation(`UXP has no module ${name}`);
      const target = path.resolve(path.dirname(file), name);
      if (name.endsWith(".json")) return JSON.parse(fs.readFileSync(target, "utf8"));
      return this.#load(name.endsWith(".js") ? target : `${target}.js`, globals);
    };
    const scope = { ...globals, module, exports: module.exports, require };
    const source = `with (trap) return (${Object.keys(scope)}) => function () {${fs.readFileSync(file, "utf8")}\n};`;
    const trap = new Proxy({}, { has: () => true, get: refuse, set: refuse });
    vm.compileFunction(source, ["trap"], { filename: file })(trap)(...Object.values(scope)).call(module.exports);
    return module.exports;
  }
}

module.exports = { Double };
