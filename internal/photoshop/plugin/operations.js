// The fixed table of what Easel can ask of Photoshop. No operation takes a descriptor, a script or a path.
"use strict";

const { action, app, imaging } = require("photoshop");
const { storage } = require("uxp");
const { enumerated, failure, findDocument, items, play } = require("./dom.js");
const { edits } = require("./edits.js");
const { Scope } = require("./scope.js");
const { readState, summarize } = require("./state.js");

/** @typedef {import("./scope.js").Hold} Hold */
/** @typedef {{result?: unknown, blobs?: ArrayBufferView[]}} Answer */
/** @typedef {{blobs: Uint8Array[], call: {cancelled: boolean}}} Request */

/**
 * Passes Photoshop's notifications on. "all" is documented to work only in developer mode, and named events are reported
 * never to come, so it asks both ways and follows whichever works.
 * @param {import("./bridge").Services} services
 */
function listen(services) {
  const named = ["open", "close", "save", "make", "delete", "select", "set", "move", "historyStateChanged"];
  let hearsAll = false;
  for (const all of [true, false]) {
    action.addNotificationListener(all ? ["all"] : named, (event, descriptor) => {
      hearsAll ||= all;
      if (all === hearsAll) {
        services.notify("notified", { event, document: descriptor?.documentID });
      }
    }).catch(() => {}); // Nothing depends on them.
  }
}

/**
 * Photoshop throws for an area that is all transparent. Only the words tell so, and they are reported untranslated.
 * @param {any} error
 */
function unlessEmpty(error) {
  if (!/no pixels in the requested area|invalid empty image region/i.test(error?.message ?? error)) {
    throw error;
  }
}

/**
 * @template T
 * @param {Record<string, T>} table
 * @param {string} name
 */
function lookUp(table, name) {
  if (!Object.keys(table).includes(name)) {
    throw failure("VERSION_MISMATCH", `the plug-in has no operation ${JSON.stringify(name)}`);
  }
  return table[name];
}

/** @param {import("./bridge").Services} services */
function create(services) {
  /** @type {Scope | undefined} */
  let scope;
  /** Why each peer's last scope ended, for a peer that has not heard yet. */
  const endings = new Map();
  /** What Easel keeps with each open document, for all its processes: text that means nothing here. */
  const records = new Map();
  const metadata = new Map();

  /**
   * Lends a file of a name that nobody else has, since opening one that is open only brings it to the front.
   * @template T
   * @param {string} format
   * @param {(file: import("uxp").File) => Promise<T>} use
   */
  async function withFile(format, use) {
    const folder = (await services.folder()) ?? (await storage.localFileSystem.getTemporaryFolder());
    const extension = lookUp({ png: "png", psd: "psd", psb: "psb" }, format);
    const file = await folder.createFile(`easel-${Date.now()}-${Math.random().toString(36).slice(2)}.${extension}`, { overwrite: false });
    try {
      return await use(file);
    } finally {
      await file.delete().catch(console.error);
    }
  }

  /** @param {Hold} hold */
  async function describe(hold) {
    return { result: { state: await readState(hold.document), record: records.get(hold.id) } };
  }

  /**
   * Operations that need no document.
   * @type {Record<string, (args: any) => unknown>}
   */
  const questions = {
    list() {
      const front = app.activeDocument?.id;
      return items(app.documents).map((document) => ({ ...summarize(document), front: document.id === front, record: records.get(document.id) }));
    },
    fonts: () => items(app.fonts).map(({ family, style, postScriptName }) => ({ family, style, font: postScriptName })),
    allowedActions: () => services.allowed(),
    actionSets: () => items(app.actionTree).map(({ name }) => name),
    actions(/** @type {{index: number}} */ { index }) {
      return items(app.actionTree[index].actions).map(({ name }) => name);
    },
  };

  /**
   * Operations that take hold of a document.
   * @type {Record<string, (scope: Scope, args: any, request: Request) => Promise<Answer>>}
   */
  const beginnings = {
    async hold(within, /** @type {{document: number}} */ args) {
      const document = findDocument(args.document);
      if (!document) {
        throw failure("DOCUMENT_NOT_FOUND", "Photoshop no longer has the document");
      }
      return describe(await within.take(document, false));
    },
    // The result is a duplicate, which has no file, so that the user's Save cannot end up in a passing one.
    open: (within, /** @type {{name: string, format: string}} */ { name, format }, { blobs }) => withFile(format, async (file) => {
      await file.write(new Uint8Array(blobs[0]).buffer, { format: storage.formats.binary });
      const opened = await within.adopt(() => app.open(file));
      try {
        return await describe(await within.adopt(() => opened.document.duplicate(name, false)));
      } finally {
        await within.release(opened);
      }
    }),
  };

  /**
   * Operations on a document that is held.
   * @type {Record<string, (hold: Hold, args: any, request: Request & {scope: Scope}) => Promise<Answer | void>>}
   */
  const transactions = {
    renew: async () => {},
    async edit(hold, /** @type {{steps: {step: string, blob?: number}[], inspect: boolean}} */ { steps, inspect }, { blobs, call, scope: within }) {
      for (const args of steps) {
        if (call.cancelled || within.over) {
          throw within.over ?? failure("CANCELLED", "the edit was cancelled");
        }
        await hold.suspend();
        await lookUp(edits, args.step)(hold.document, args, blobs[args.blob ?? 0]);
      }
      return inspect ? describe(hold) : {};
    },
    /** Answers with planar samples, and the bounds that they cover at full size, which may be less than was asked. */
    async read(hold, /** @type {{from: "pixels" | "mask" | "selection", layer?: number, step?: number, bounds: import("photoshop").Bounds, size?: {width: number, height: number}}} */ args) {
      const get = lookUp({ pixels: "getPixels", mask: "getLayerMask", selection: "getSelection" }, args.from);
      const found = await imaging[/** @type {"getPixels"} */ (get)]({
        documentID: hold.id,
        sourceBounds: args.bounds,
        ...(args.layer && { layerID: args.layer }),
        ...(args.step && { historyStateID: args.step }),
        ...(args.size && { targetSize: args.size }),
      }).catch(unlessEmpty);
      if (!found) {
        return {};
      }
      const { imageData, sourceBounds, level = 0 } = found;
      try {
        const { width, height, components, componentSize } = imageData;
        const [left, top, right, bottom] = [sourceBounds.left, sourceBounds.top, sourceBounds.right, sourceBounds.bottom].map((edge) => edge * 2 ** level);
        const result = { width, height, components, bits: componentSize, bounds: { left, top, right, bottom } };
        // The samples are copied, since they are sent after their owner is disposed of.
        return { result, blobs: width * height > 0 ? [(await imageData.getData({ chunky: false, fullRange: true })).slice()] : [] };
      } finally {
        imageData.dispose();
      }
    },
    copy: async (hold, /** @type {{merged: boolean}} */ { merged }, { scope: within }) =>
      describe(await within.adopt(() => hold.document.duplicate("Easel is working", merged))),
    save: (hold, /** @type {{format: "psd" | "psb"}} */ { format }) => withFile(format, async (file) => {
      const options = { alphaChannels: true, annotations: true, embedColorProfile: true, layers: true, maximizeCompatibility: true, spotColor: true };
      await hold.document.saveAs[format === "psb" ? "psb" : "psd"](file, options, true);
      return { blobs: [new Uint8Array(/** @type {ArrayBuffer} */ (await file.read({ format: storage.formats.binary })))] };
    }),
    metadata: async (hold) => ({ result: metadata.get(hold.id) }),

    history: async (hold) => ({ result: items(hold.document.historyStates).map(({ id, name, snapshot }) => ({ id, name, snapshot })) }),
    async travel(hold, /** @type {{step: number}} */ { step }) {
      const state = items(hold.document.historyStates).find(({ id }) => id === step);
      if (!state) {
        throw failure("INVALID_STATE", "Photoshop no longer has that history state");
      }
      await hold.touch();
      hold.document.activeHistoryState = state;
      return describe(hold);
    },
    async snapshot(hold, /** @type {{name: string}} */ { name }) {
      await hold.touch();
      await play({
        _obj: "make", _target: [{ _ref: "snapshotClass" }], name,
        from: { _ref: "historyState", _property: "currentHistoryState" }, using: enumerated("historyState", "fullDocument"),
      });
    },
    async restore(hold, /** @type {{name: string}} */ { name }) {
      await hold.touch();
      await play({ _obj: "select", _target: [{ _ref: "snapshotClass", _name: name }] });
      return describe(hold);
    },
    async playAction(hold, /** @type {{set: string, action: string}} */ args) {
      if (!services.allows(args.set, args.action)) {
        throw failure("PERMISSION_DENIED", `the action ${JSON.stringify(args.action)} of the set ${JSON.stringify(args.set)} is not allowed`,
          "Ask the user to allow it in Photoshop's Easel panel. photoshop_actions lists those that are.");
      }
      const sets = items(app.actionTree).filter(({ name }) => name === args.set);
      const found = sets.flatMap((set) => items(set.actions).filter(({ name }) => name === args.action));
      if (found.length !== 1) {
        throw failure(found.length > 1 ? "AMBIGUOUS" : "NOT_FOUND", `Photoshop has ${found.length} actions called ${JSON.stringify(args.action)} in the set ${JSON.stringify(args.set)}`,
          "Call photoshop_actions. An action needs a name of its own.");
      }
      await hold.suspend();
      await found[0].play();
      if (!findDocument(hold.id)) {
        throw failure("OUTCOME_UNKNOWN", "the action ran, and closed its document", "Call document_list to see what is open.");
      }
      return describe(hold);
    },

    async commit(hold, /** @type {{label: string}} */ { label }, { scope: within }) {
      if (hold.provisional) {
        within.front = hold.id;
      }
      await hold.commit(label);
      return { result: hold.document.activeHistoryState.id };
    },
    async release(hold, /** @type {{record?: string, metadata?: string, close?: boolean}} */ args, { scope: within }) {
      await within.release(hold);
      if (args.close) {
        await hold.document.closeWithoutSaving();
        if (findDocument(hold.id)) {
          throw failure("HOST_REFUSED", "Photoshop did not close the document");
        }
      }
      records.set(hold.id, args.record ?? records.get(hold.id));
      metadata.set(hold.id, args.metadata ?? metadata.get(hold.id));
      for (const id of [...records.keys()].filter((known) => !findDocument(known))) {
        records.delete(id);
        metadata.delete(id);
      }
    },
  };

  /**
   * @param {Scope} within
   * @param {() => Promise<Answer | void>} run
   */
  async function inScope(within, run) {
    within.pause();
    const known = [...within.holds.values()];
    try {
      return (await run()) ?? {};
    } catch (error) {
      // Easel never hears of a document that a failed command took, so it cannot release it.
      for (const hold of [...within.holds.values()].filter((taken) => !within.over && !known.includes(taken))) {
        await within.release(hold);
      }
      throw within.over ?? error;
    } finally {
      await within.rest();
    }
  }

  /**
   * @param {string} operation
   * @param {any} args
   * @param {Uint8Array[]} blobs
   * @param {{id: number}} peer
   * @param {{cancelled: boolean}} call
   * @returns {Promise<Answer>}
   */
  async function handle(operation, args, blobs, peer, call) {
    if (scope?.over) {
      await scope.left;
      endings.set(scope.peer, scope.over);
      scope = undefined;
    }
    if (Object.keys(questions).includes(operation)) {
      const answer = async () => ({ result: questions[operation](args) });
      return scope?.peer === peer.id ? inScope(scope, answer) : answer();
    }
    if (Object.keys(beginnings).includes(operation)) {
      // Waiting here would hold up the commands that end the other process's transaction.
      if (scope && (scope.peer !== peer.id || scope.holds.has(args.document))) {
        return { result: { taken: true } };
      }
      const within = (scope ??= new Scope(peer.id));
      return inScope(within, async () => {
        await within.context;
        return beginnings[operation](within, args, { blobs, call });
      });
    }
    const run = lookUp(transactions, operation);
    const within = scope;
    const hold = within?.peer === peer.id ? within.holds.get(args.document) : undefined;
    if (!within || !hold) {
      throw endings.get(peer.id) ?? failure("INVALID_STATE", "the document is not held");
    }
    return inScope(within, () => run(hold, args, { blobs, call, scope: within }));
  }

  /** @param {{id: number}} peer */
  async function leave(peer) {
    if (scope?.peer === peer.id) {
      await scope.end(failure("HOST_LOST", "the connection ended"));
      scope = undefined;
    }
    endings.delete(peer.id);
  }

  listen(services);
  return { handle, leave };
}

module.exports = { create };
