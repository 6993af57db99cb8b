// Photoshop's own state: its documents, fonts, actions, listeners and modal scope.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { setTimeout: sleep } = require("node:timers/promises");
const { Refusal, missing } = require("./audit");
const { Document } = require("./document");
const { solid, rect } = require("./raster");
const r = require("./rules");

const font = (family, style, postScriptName) => ({ family, style, postScriptName, name: `${family} ${style}` });

class Application {
  documents = [];
  active = null;
  fonts = [
    font("Myriad Pro", "Regular", "MyriadPro-Regular"), font("Arial", "Regular", "ArialMT"), font("Arial", "Bold", "Arial-BoldMT"),
    font("DejaVu Sans", "Book", "DejaVuSans"), font("DejaVu Sans", "Bold", "DejaVuSans-Bold"), font("DejaVu Serif", "Book", "DejaVuSerif"),
  ];
  /** Each action adds a layer of its name, unless it `fails`. */
  actionSets = [
    { name: "Default Actions", actions: [{ name: "Vignette" }, { name: "Sepia Toning" }, { name: "Broken", fails: true }] },
  ];
  listeners = [];
  /** Whether the user has a dialog open. */
  dialog = false;
  /** Lets go of the call that a dialog holds up. */
  dismiss = () => {};
  developerMode = false;
  /** Whether named notifications arrive. They are documented, but were reported not to. */
  namedEvents = false;
  /** Whether new text leaves a selected empty layer "kept", "replaced", or "converted" with its id. No source says. */
  emptyLayer = "replaced";
  /** What each object that was given to the plug-in stands for. */
  handles = new WeakMap();
  /** Image data that has not been disposed of. */
  images = new Set();
  scope = null;
  #nesting = new AsyncLocalStorage();
  #byUser = false;
  #lastID = 100;

  constructor(audit) {
    this.audit = audit;
  }

  newID() {
    return ++this.#lastID;
  }

  /** Finds a document. No id, or a negative one, means the active document. */
  document(id = -1) {
    const doc = id < 0 ? this.active : this.documents.find((candidate) => candidate.id === id);
    if (!doc) throw missing("Dokument");
    return doc;
  }

  add(doc, step) {
    doc.begin(step);
    this.documents.push(doc);
    this.active = doc;
    return doc;
  }

  /** Makes a document of one layer, which is a background if the pixels are opaque. */
  fromPixels(name, state, pixels, opaque, step) {
    const doc = new Document(this, name, state);
    const background = opaque ? { name: "Background", background: true } : {};
    doc.state.layers.push(doc.newLayer({ pixels: pixels.rounded(doc.state.depth), ...background }));
    doc.select(doc.state.layers[0]);
    return this.add(doc, step);
  }

  create({ name = "Untitled-1", color, ...state }) {
    return this.fromPixels(name, state, solid(rect(0, 0, state.width, state.height), color), color[3] === 1, "New");
  }

  close(doc) {
    this.mayChange("closing a document");
    this.documents = this.documents.filter((other) => other !== doc);
    if (this.active === doc) this.active = this.documents.at(-1) ?? null;
  }

  /** Gives the plug-in an object, and remembers what it stands for. */
  handle(type, subject, members) {
    const object = this.audit.object(type, { typename: { value: type }, ...members });
    this.handles.set(object, { ...subject, type });
    return object;
  }

  /** The rule that accepts objects made by `handle`. */
  is(...types) {
    return r.rule(`a ${types.join(" or ")}`, (value) => types.includes(this.handles.get(value)?.type));
  }

  mayChange(what) {
    if (this.#byUser) return;
    if (!this.scope) throw this.audit.violation(`${what} outside executeAsModal`);
    if (this.scope.cancelled) throw new Refusal(-128, "Der Benutzer hat den Vorgang abgebrochen.");
  }

  wouldOpenDialog(what) {
    return this.audit.violation(`${what} would open a dialog, which hangs the plug-in`);
  }

  /** Runs a change that the user makes by hand. */
  asUser(act) {
    this.#byUser = true;
    try {
      return act();
    } finally {
      this.#byUser = false;
    }
  }

  notify(event, descriptor) {
    if (this.scope) return;
    for (const { events, listener } of this.listeners) {
      if ((this.developerMode && events.includes("all")) || (this.namedEvents && events.includes(event))) listener(event, descriptor);
    }
  }

  cancel() {
    if (!this.scope) return;
    this.scope.cancelled = true;
    this.scope.onCancel?.();
  }

  async executeAsModal(target, { descriptor, interactive, timeOut }) {
    if (timeOut !== undefined) this.audit.needs("25.10", "the timeOut of executeAsModal");
    if (interactive) throw this.wouldOpenDialog("an interactive modal scope");
    const nested = this.scope !== null && this.#nesting.getStore() === this.scope;
    if (!nested) {
      const deadline = Date.now() + 1000 * (timeOut ?? 1);
      while (this.dialog || this.scope) {
        if (Date.now() >= deadline) throw new Refusal(9, "Der Host befindet sich in einem modalen Zustand.");
        await sleep(10);
      }
      this.scope = { cancelled: false, autoClose: new Set() };
    }
    let returned = false;
    try {
      const result = await this.#nesting.run(this.scope, target, this.#context(this.scope), descriptor);
      returned = true;
      return result;
    } catch (error) {
      // eslint-disable-next-line preserve-caught-error -- Only the text crosses the edge of a modal scope.
      throw new Error(String(error?.message ?? error));
    } finally {
      if (!nested) this.#leave(returned);
    }
  }

  #leave(commit) {
    const { autoClose } = this.scope;
    this.scope = null;
    for (const doc of this.documents) {
      if (doc.suspension) doc.resume(commit);
      if (autoClose.has(doc.id)) this.asUser(() => this.close(doc));
    }
  }

  #context(scope) {
    const resume = ({ historySuspensionID, finalName }, commit = true) => {
      const doc = this.documents.find((candidate) => candidate.suspension?.id === historySuspensionID);
      if (!doc) throw missing("Protokollunterbrechung");
      doc.resume(commit, finalName);
    };
    const hostControl = this.audit.object("hostControl", {
      suspendHistory: {
        takes: [r.shape({ documentID: r.integer(0), name: r.string })],
        later: ({ documentID, name }) => {
          this.mayChange("suspendHistory");
          return { historySuspensionID: this.document(documentID).suspend(name) };
        },
      },
      resumeHistory: { takes: [r.shape({ historySuspensionID: r.integer(), "finalName?": r.string }), r.optional(r.boolean)], later: resume },
      registerAutoCloseDocument: { takes: [r.integer(0)], later: (id) => void scope.autoClose.add(this.document(id).id) },
      unregisterAutoCloseDocument: { takes: [r.integer(0)], later: (id) => void scope.autoClose.delete(id) },
    });
    return this.audit.object("ExecutionContext", {
      hostControl: { value: hostControl },
      isCancelled: { get: () => scope.cancelled },
      onCancel: { get: () => scope.onCancel, rule: r.callback, set: (listener) => { scope.onCancel = listener; } },
      reportProgress: { takes: [r.shape({ "value?": r.number(0, 1), "commandName?": r.string })], now: () => {} },
    });
  }
}

module.exports = { Application };
