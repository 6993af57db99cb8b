// The DOM's Document and HistoryState.
"use strict";

const { constant } = require("./constants");
const { Document, workingProfile } = require("./document");
const { layerObject, layersObject, duplicate, toByte } = require("./dom-layer");
const edits = require("./edits");
const { rect, isEmpty, shift, anchorOf } = require("./raster");
const r = require("./rules");
const { selectionObject, channelObject, channelsObject, componentsOf } = require("./selection");
const { typeset, textOptions, newText } = require("./text");

const side = r.integer(1, 300000);

function historyObject(doc, entry) {
  return doc.app.handle("HistoryState", { entry }, {
    id: { value: entry.id },
    docId: { value: doc.id },
    name: { get: () => doc.historyState(entry.id).name },
    snapshot: { get: () => doc.historyState(entry.id).snapshot },
  });
}

function layerMakers(doc) {
  const { app } = doc;
  const layersOf = (objects) => [objects].flat().map((object) => app.handles.get(object).live());
  const layerList = r.list(app.is("Layer"), 1);
  const common = { "name?": r.string, "opacity?": r.number(0, 100), "blendMode?": constant("BlendMode"), "group?": r.boolean };
  const given = ({ name, opacity = 100, blendMode, group = false }) =>
    ({ ...(name && { name }), ...(blendMode && { blend: blendMode }), opacity: toByte(opacity), clipped: group });
  const maker = (since, fields, make) => ({
    since,
    takes: [r.optional((value, name) => r.shape({ ...common, ...fields() })(value, name))],
    later: (options = {}) => layerObject(doc, doc.change("New Layer", () => make(options))),
  });
  const kinds = {
    pixel: maker("24.1", () => ({}), (options) => edits.add(doc, doc.newLayer(given(options)))),
    group: maker("23.0", () => ({ "fromLayers?": r.either(app.is("Layer"), layerList) }), (options) =>
      edits.group(doc, layersOf(options.fromLayers ?? []), given(options))),
    text: maker("24.2", () => textOptions(doc), (options) => {
      const text = newText(doc, options);
      const layer = doc.newLayer({ kind: "text", name: text.contents, text, ...given(options) });
      typeset(doc, layer);
      doc.audit.assume("new text drops the selection, as the Type tool does");
      const [active] = doc.activeLayers;
      doc.selectPixels(null);
      edits.add(doc, layer);
      if (app.emptyLayer !== "kept" && active?.kind === "pixel" && isEmpty(active.pixels.content())) {
        edits.remove(doc, active);
        if (app.emptyLayer === "converted") doc.select(Object.assign(layer, { id: active.id }));
      }
      return layer;
    }),
  };
  return {
    createPixelLayer: kinds.pixel,
    createLayerGroup: kinds.group,
    createTextLayer: kinds.text,
    createLayer: {
      takes: [r.anything, r.anything],
      later: (...args) => {
        const [kind, options] = typeof args[0] === "string" ? args : ["pixel", args[0]];
        doc.audit.check(r.oneOf(...Object.keys(kinds)), kind, "the kind of createLayer");
        doc.audit.check(kinds[kind].takes[0], options, "the options of createLayer");
        return kinds[kind].later(options);
      },
    },
    groupLayers: { takes: [layerList], later: (fromLayers) => kinds.group.later({ fromLayers }) },
    duplicateLayers: {
      takes: [layerList, r.optional(app.is("Document"))],
      later: (layers, target) => layersOf(layers).map((layer) => duplicate(doc, layer, app.handles.get(target))),
    },
  };
}

function wholeImageEdits(doc) {
  const edit = (step, takes, run) => ({ takes, later: (...args) => doc.change(step, (state) => void run(state, ...args)) });
  return {
    flatten: edit("Flatten Image", [], () => edits.flatten(doc)),
    mergeVisibleLayers: edit("Merge Visible", [], (state) => {
      if (doc.activeLayers[0]?.visible === false) return;
      doc.select(...state.layers.filter((layer) => layer.visible));
      if (doc.activeLayers.length > 1 || doc.activeLayer.children) edits.merge(doc);
    }),
    // The clipboard is empty, and pasting from it silently does nothing.
    paste: { takes: [r.optional(r.boolean)], later: () => doc.app.mayChange("pasting") },
    crop: edit("Crop", [r.shape(r.sides(r.integer())), r.optional(r.oneOf(0))], (_, bounds) => edits.crop(doc, bounds, false)),
    rotate: edit("Rotate Canvas", [r.number(-360, 360)], (_, degrees) => edits.rotateCanvas(doc, degrees)),
    resizeCanvas: edit("Canvas Size", [side, side, r.optional(constant("AnchorPosition"))], (_, width, height, anchor) => {
      const [from, to] = [anchorOf(doc.canvas, anchor), anchorOf(rect(0, 0, width, height), anchor)];
      edits.transformCanvas(doc, shift(Math.trunc(to[0] - from[0]), Math.trunc(to[1] - from[1])), width, height);
    }),
    resizeImage: edit("Image Size", [side, side, r.optional(r.number(1)), r.optional(constant("ResampleMethod"))], (state, width, height, resolution) => {
      state.resolution = resolution ?? state.resolution;
      edits.transformCanvas(doc, [width / state.width, 0, 0, height / state.height, 0, 0], width, height);
    }),
    changeMode: edit("Mode Change", [constant("ChangeMode")], (state, mode) => {
      const gray = mode === "grayscaleMode";
      if (gray && !state.gray) doc.audit.notRendered("conversion to grey");
      else doc.audit.assume("grey keeps its values when it becomes RGB");
      Object.assign(state, { gray, profile: workingProfile(gray) });
    }),
  };
}

function fileMethods(doc) {
  const { app } = doc;
  const flags = (...names) => Object.fromEntries(names.map((name) => [`${name}?`, r.boolean]));
  const layered = flags("alphaChannels", "annotations", "embedColorProfile", "layers", "maximizeCompatibility", "spotColor");
  const saver = (format, fields) => ({
    takes: [app.is("File"), r.optional(r.shape(fields)), r.optional(r.boolean)],
    later: (entry, options = {}, asCopy = false) => app.formats.save(doc, app.handles.get(entry).path, format, options, asCopy),
  });
  const save = () => {
    if (!/\.ps[db]$/i.test(doc.path)) throw app.wouldOpenDialog("saving a document that has no layered file");
    return app.formats.save(doc, doc.path, doc.path.slice(-3).toLowerCase(), {}, false);
  };
  return {
    saveAs: {
      value: doc.audit.object("saveAs", {
        psd: saver("psd", layered),
        psb: saver("psb", layered),
        png: saver("png", { "compression?": r.integer(0, 9), ...flags("interlaced") }),
        jpg: saver("jpg", { "quality?": r.integer(0, 12), ...flags("embedColorProfile") }),
      }),
    },
    save: { takes: [], later: save },
    close: {
      takes: [r.optional(constant("SaveOptions"))],
      later: async (how = 1) => {
        if (how === 1) throw app.wouldOpenDialog("closing without saying whether to save");
        if (how === 2) await save();
        app.close(doc);
      },
    },
    closeWithoutSaving: { takes: [], now: () => app.close(doc) },
    duplicate: {
      takes: [r.optional(r.string), r.optional(r.boolean)],
      later: (name = `${doc.name} copy`, merged = false) => {
        app.mayChange("duplicating a document");
        const made = new Document(app, name, { ...doc.state, selection: null });
        if (merged) {
          made.state.layers = [made.newLayer({ pixels: doc.render(), background: doc.opaque })];
          made.select(made.state.layers[0]);
        }
        documentObject(app.add(made, "Duplicate"));
        // It was reported that the id is sometimes undefined. Here it always is, and the active document has it.
        return app.handle("Document", { doc: made }, { ...members(made), id: { value: undefined } });
      },
    },
  };
}

function members(doc) {
  const { app, audit } = doc;
  const read = (get) => ({ get: () => get(app.document(doc.id).state) });
  return {
    id: { value: doc.id },
    name: read(() => doc.path || doc.name),
    title: read(() => doc.name),
    path: read(() => doc.path),
    saved: read(() => doc.saved),
    cloudDocument: read(() => false),
    quickMaskMode: read(() => false),
    width: read((state) => state.width),
    height: read((state) => state.height),
    resolution: read((state) => state.resolution),
    mode: read((state) => state.otherMode ?? (state.gray ? "grayscaleMode" : "RGBColorMode")),
    colorProfileType: read((state) => (state.profile === workingProfile(state.gray) ? "workingSpaceCode" : "customEnum")),
    colorProfileName: {
      ...read((state) => state.profile),
      rule: r.string,
      set: (profile) => doc.change("Assign Profile", (state) => { state.profile = profile; }),
    },
    bitsPerChannel: {
      ...read((state) => `bitDepth${state.depth}`),
      rule: r.either(r.oneOf("bitDepth8", "bitDepth16"), r.number()),
      // A number is silently ignored.
      set: (depth) => typeof depth === "string" && doc.change("Bits/Channel", (state) => {
        state.depth = Number(depth.replace("bitDepth", ""));
        for (const layer of doc.allLayers) layer.pixels = layer.pixels.rounded(state.depth);
      }),
    },
    layers: read(() => layersObject(doc, () => doc.state.layers)),
    artboards: read(() => layersObject(doc, () => [])),
    backgroundLayer: read((state) => layerObject(doc, state.layers.find((layer) => layer.background))),
    activeLayers: {
      // By id, which is not the order of the stack.
      ...read(() => layersObject(doc, () => doc.activeLayers.toSorted((a, b) => a.id - b.id))),
      setSince: "26.9",
      rule: r.list(app.is("Layer")),
      set: (layers) => {
        app.mayChange("selecting layers");
        doc.select(...layers.map((layer) => app.handles.get(layer).live()));
      },
    },
    selection: { since: "25.0", ...read(() => selectionObject(doc)) },
    channels: read(() => channelsObject(doc)),
    componentChannels: { since: "24.5", ...read(() => componentsOf(doc).map((channel) => channelObject(doc, channel))) },
    activeChannels: {
      ...read(() => (doc.onMask ? [] : componentsOf(doc).map((channel) => channelObject(doc, channel)))),
      rule: r.list(app.is("ComponentChannel"), 1),
      set: () => {
        app.mayChange("selecting channels");
        doc.onMask = false;
      },
    },
    historyStates: read(() => audit.collection("HistoryStates", () => doc.history, (entry) => historyObject(doc, entry))),
    activeHistoryState: {
      ...read(() => historyObject(doc, doc.current)),
      rule: app.is("HistoryState"),
      set: (state) => doc.travel(doc.historyState(app.handles.get(state).entry.id)),
    },
    ...layerMakers(doc),
    ...wholeImageEdits(doc),
    ...fileMethods(doc),
  };
}

function documentObject(doc) {
  if (!doc) return null;
  doc.object ??= doc.app.handle("Document", { doc }, members(doc));
  return doc.object;
}

module.exports = { documentObject, side };
