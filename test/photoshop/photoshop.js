// The `photoshop` module.
"use strict";

const { batchPlay } = require("./batchplay");
const { constant, constantsModule } = require("./constants");
const { documentObject, side } = require("./dom-document");
const edits = require("./edits");
const { imagingModule } = require("./imaging");
const r = require("./rules");
const { colorObject } = require("./text");

function actionTree(app) {
  const play = (action) => {
    app.mayChange("playing an action");
    // A failing action shows an alert, and never returns. No plug-in can foresee that, so it is no violation.
    if (action.fails) return new Promise((resolve) => { app.dialog = true; app.dismiss = resolve; });
    const doc = app.document();
    return void doc.change(action.name, () => edits.add(doc, doc.newLayer({ name: action.name })));
  };
  return app.actionSets.map((set, index) => app.handle("ActionSet", {}, {
    index: { value: index },
    name: { get: () => set.name },
    actions: {
      get: () => set.actions.map((action, i) =>
        app.handle("Action", {}, { index: { value: i }, name: { get: () => action.name }, play: { takes: [], later: () => play(action) } })),
    },
  }));
}

function appObject(app) {
  const { audit } = app;
  const fontObject = (font) => font && app.handle("TextFont", {}, Object.fromEntries(Object.keys(font).map((key) => [key, { get: () => font[key] }])));
  const create = {
    takes: [r.shape({
      width: side, height: side, "name?": r.string, "resolution?": r.number(1), "mode?": constant("NewDocumentMode"),
      "fill?": r.oneOf("white", "black", "transparent"), "depth?": r.oneOf(8, 16), "profile?": r.string,
    })],
    // The depth is silently ignored.
    later: ({ name, width, height, resolution = 300, mode, fill = "white", profile }) => {
      app.mayChange("creating a document");
      const color = { white: [1, 1, 1, 1], black: [0, 0, 0, 1], transparent: [0, 0, 0, 0] }[fill];
      return documentObject(app.create({ name, width, height, resolution, gray: mode === "grayscaleMode", color, ...(profile && { profile }) }));
    },
  };
  return app.handle("Photoshop", {}, {
    documents: { get: () => audit.collection("Documents", () => app.documents, documentObject, { add: create }) },
    activeDocument: {
      get: () => documentObject(app.active),
      rule: app.is("Document"),
      set: (object) => {
        app.mayChange("activating a document");
        app.active = app.document(app.handles.get(object).doc.id);
      },
    },
    createDocument: create,
    open: { takes: [app.is("File")], later: (entry) => documentObject(app.formats.open(app.handles.get(entry).path)) },
    fonts: {
      get: () => audit.collection("TextFonts", () => app.fonts, fontObject, {
        getByName: { takes: [r.string], now: (name) => fontObject(app.fonts.find((font) => font.postScriptName === name)) },
      }),
    },
    actionTree: { get: () => actionTree(app) },
    SolidColor: { value: function SolidColor() { return colorObject(app); } },
    showAlert: { takes: [r.anything], now: () => { throw app.wouldOpenDialog("showAlert"); } },
  });
}

function photoshopModule(app) {
  const { audit } = app;
  const subscription = [r.list(r.string, 1), r.callback];
  const modules = {
    app: appObject(app),
    constants: constantsModule(audit),
    action: audit.object("action", {
      batchPlay: {
        takes: [r.list(r.anything), r.optional(r.shape({ "continueOnError?": r.boolean, "immediateRedraw?": r.boolean, "synchronousExecution?": r.oneOf(false) }))],
        later: (descriptors, options) => batchPlay(app, descriptors, options),
      },
      addNotificationListener: { takes: subscription, later: (events, listener) => void app.listeners.push({ events, listener }) },
      removeNotificationListener: {
        takes: subscription,
        later: (_, listener) => { app.listeners = app.listeners.filter((entry) => entry.listener !== listener); },
      },
    }),
    core: audit.object("core", {
      executeAsModal: {
        takes: [r.callback, r.shape({ commandName: r.string, "descriptor?": r.anything, "interactive?": r.boolean, "timeOut?": r.number(0) })],
        later: (target, options) => app.executeAsModal(target, options),
      },
      isModal: { takes: [], now: () => app.scope !== null },
      historySuspended: { takes: [r.shape({ documentID: r.integer() })], later: ({ documentID }) => app.document(documentID).suspension !== null },
    }),
  };
  return audit.object("photoshop", {
    ...Object.fromEntries(Object.entries(modules).map(([name, value]) => [name, { value }])),
    imaging: { since: "24.4", value: imagingModule(app) },
  });
}

module.exports = { photoshopModule };
