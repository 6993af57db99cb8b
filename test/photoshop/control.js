// What a test can do as the user, and see from inside. Each verb takes the request and returns the result.
"use strict";

const { ignored, unavailable } = require("./audit");
const edits = require("./edits");
const { Raster, rect, solid, pack } = require("./raster");

/** Makes a state fit for JSON. Of pixels, it keeps the bounds. */
const plain = (value) => JSON.parse(JSON.stringify(value, (_, v) => (v instanceof Raster ? v.bounds : v)));
const colorOf = ([red, green, blue, alpha = 255]) => [red, green, blue, alpha].map((v) => v / 255);

function verbs(double, folder) {
  const { app, audit } = double;
  const drop = () => double.sockets.forEach((socket) => socket.destroy());
  let resume = () => {};
  const faults = {
    drop,
    cancel: () => app.cancel(),
    fail: () => { throw unavailable("Test"); },
    ignore: () => ignored,
    stall: () => new Promise((resolve) => { resume = resolve; }),
  };
  const byHand = (act) => (request) => {
    if (app.scope) throw new Error("the user cannot act while the plug-in holds a modal scope");
    return app.asUser(() => act(request));
  };

  return {
    /** Loads the plug-in. The options are what its storage holds, and what Photoshop is like. */
    start({ secureStorage = {}, localStorage = {}, fonts = app.fonts, actionSets = app.actionSets, developerMode, namedEvents, emptyLayer = app.emptyLayer }) {
      for (const [key, value] of Object.entries(secureStorage)) app.disk.secrets.set(key, Buffer.from(value));
      for (const [key, value] of Object.entries(localStorage)) double.localStorage.set(key, value);
      Object.assign(app, { fonts, actionSets, developerMode, namedEvents, emptyLayer });
      double.start(folder);
    },

    panel: () => double.page.describe(),
    async type({ element, text }) {
      const node = Object.assign(double.page.reach(element), { value: text });
      await double.page.dispatch(node, "input");
      await double.page.dispatch(node, "change");
    },
    /** `folder` is what the user picks if the click asks for one. */
    async click({ element, folder: pick = null }) {
      const node = double.page.reach(element);
      Object.assign(app.disk, { pick, gesture: true });
      if (node.type === "checkbox") node.checked = !node.checked;
      await double.page.dispatch(node, "click");
      if (node.type === "checkbox") await double.page.dispatch(node, "change");
      // A listener need not return its promise, so its work gets a few turns to finish.
      for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
      app.disk.gesture = false;
    },

    /** Makes a document of one colour, given as bytes, and returns its id. */
    create: byHand(({ name, width, height, depth = 8, gray = false, resolution = 72, otherMode, color = [255, 255, 255] }) =>
      app.create({ name, width, height, depth, gray, resolution, otherMode, color: colorOf(color) }).id),
    open: byHand(({ path }) => app.formats.open(path).id),
    /** Adds a layer, with a patch of colour, as one history step. It returns the layer's id. */
    edit: byHand(({ document, name = "By hand", bounds = [0, 0, 1, 1], color = [0, 0, 0] }) => {
      const doc = app.document(document);
      return doc.change(name, () => edits.add(doc, doc.newLayer({ name, pixels: solid(rect(...bounds), colorOf(color)) })).id);
    }),
    /** Gives layers properties as the double keeps them, such as a `lock`, or a `link` that they share. */
    alter: byHand(({ document, names, properties }) => {
      const doc = app.document(document);
      doc.change("Layer Properties", () => doc.allLayers.filter(({ name }) => names.includes(name)).forEach((layer) => Object.assign(layer, properties)));
    }),
    undo: byHand(({ document }) => {
      const doc = app.document(document);
      doc.travel(doc.steps[doc.steps.indexOf(doc.current) - 1]);
    }),
    activate: byHand(({ document }) => { app.active = app.document(document); }),
    close: byHand(({ document }) => app.close(app.document(document))),
    dialog({ open }) {
      app.dialog = open;
      if (!open) app.dismiss();
    },
    notify: ({ event, descriptor = {} }) => app.notify(event, descriptor),

    drop,
    cancel: faults.cancel,
    /** Springs a fault before the nth coming call whose name contains `match`. A stall holds a call that returns a promise, until `resume`. */
    trap({ fault, nth = 1, match = "" }) {
      if (!Object.hasOwn(faults, fault)) throw new Error(`there is no fault ${fault}`);
      audit.trap(nth, match, faults[fault]);
    },
    resume: () => resume(),
    skip: ({ ms }) => double.clock.skip(ms),

    violations: () => double.violations(),
    assumed: () => audit.assumed,
    /** The names of the commands that Easel has asked to cancel. */
    cancelled() {
      const messages = audit.received.map((text) => JSON.parse(text));
      return messages.flatMap(({ type, id }, i) => (type === "cancel" ? [messages.slice(0, i).findLast((earlier) => earlier.id === id).name] : []));
    },
    // These two return what has happened since they were last asked.
    calls: () => audit.calls.splice(0),
    unrendered: () => audit.unrendered.splice(0),
    state: () => ({
      active: app.active?.id,
      modal: app.scope !== null,
      connections: double.sockets.size,
      documents: app.documents.map((doc) => ({
        id: doc.id, name: doc.name, path: doc.path, saved: doc.saved, suspended: doc.suspension !== null, onMask: doc.onMask,
        steps: doc.steps.map(({ name }) => name), step: doc.steps.indexOf(doc.current), snapshots: doc.snapshots.map(({ name }) => name),
        ...plain(doc.state),
      })),
    }),
    /** The composite, or one layer's pixels, over the whole canvas: 8-bit RGBA in base64. */
    pixels({ document, layer }) {
      const doc = app.document(document);
      const raster = layer ? doc.layer(layer).pixels.within(doc.canvas) : doc.render();
      return { width: raster.width, height: raster.height, rgba: Buffer.from(pack(raster, 4, 255)).toString("base64") };
    },
  };
}

module.exports = { verbs };
