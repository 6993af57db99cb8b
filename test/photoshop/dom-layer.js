// The DOM's Layer and Layers. An object finds its layer by id at each use, and throws once that id is gone.
"use strict";

const { unavailable } = require("./audit");
const { contentOf } = require("./composite");
const { constant } = require("./constants");
const edits = require("./edits");
const { shift, around, turn, anchorOf } = require("./raster");
const r = require("./rules");
const { boundsObject } = require("./selection");
const { textObject } = require("./text");

/** Photoshop keeps a percentage as a byte, so 50 reads back as 50.196. */
const toByte = (percent) => Math.round(percent * 255 / 100);

function properties(doc, live) {
  const setting = (step, rule, get, set) => ({ get: () => get(live()), rule, set: (value) => doc.change(step, () => set(live(), value)) });
  const unlocked = (layer) => {
    if (layer.background) throw unavailable("Einstellen");
    return layer;
  };
  const bounds = { get: () => boundsObject(live().adjustment ? doc.canvas : contentOf([live()])) };
  return {
    name: setting("Name Change", r.string, (layer) => layer.name, (layer, name) => { unlocked(layer).name = name; }),
    visible: setting("Layer Visibility", r.boolean, (layer) => layer.visible, (layer, on) => { layer.visible = on; }),
    opacity: setting("Master Opacity Change", r.number(0, 100), (layer) => layer.opacity / 255 * 100, (layer, percent) => {
      if (!layer.background || doc.state.layers.length === 1) edits.promote(doc, layer).opacity = toByte(percent);
    }),
    fillOpacity: setting("Fill Opacity Change", r.number(0, 100), (layer) => layer.fill / 255 * 100, (layer, percent) => {
      unlocked(layer).fill = toByte(percent);
    }),
    blendMode: setting("Blending Change", constant("BlendMode"), (layer) => layer.blend, (layer, mode) => {
      if (mode === "passThrough" && !layer.children) throw unavailable("Einstellen");
      unlocked(layer).blend = mode;
    }),
    isClippingMask: setting("Clipping Mask", r.boolean, (layer) => layer.clipped, (layer, on) => {
      const siblings = doc.siblingsOf(layer);
      if (on && layer === siblings.at(-1)) throw unavailable("Schnittmaske erstellen");
      layer.clipped = on;
      // Releasing a layer also releases those above it.
      for (let i = siblings.indexOf(layer) - 1; !on && siblings[i]?.clipped; i--) siblings[i].clipped = false;
    }),
    kind: { get: () => live().kind },
    isBackgroundLayer: { get: () => live().background },
    bounds,
    boundsNoEffects: bounds,
    parent: { get: () => layerObject(doc, doc.parentOf(live())) },
    layers: { get: () => (live().children ? layersObject(doc, () => live().children) : null) },
    textItem: { since: "24.2", get: () => (live().text ? textObject(doc, live) : undefined) },
  };
}

function transforms(doc, live) {
  const anchor = r.optional(constant("AnchorPosition"));
  const options = r.optional(r.shape({ "interpolation?": constant("InterpolationMethod") }));
  const transform = (takes, matrixOf) => ({
    takes,
    later: (...args) => doc.change("Transform", () => {
      const layer = live();
      if (layer.background || !layer.visible) throw unavailable("Transformieren");
      if (doc.state.selection) throw doc.audit.violation("transforming a layer while pixels are selected moves only those");
      if (!doc.state.active.includes(layer.id)) doc.audit.assume("a layer can be transformed without being selected");
      const linked = doc.allLayers.filter((other) => other !== layer && layer.link && other.link === layer.link);
      edits.transformLayers(doc, [layer, ...linked], matrixOf(...args));
    }),
  });
  const about = (matrix, at) => around(matrix, ...anchorOf(contentOf([live()]), at));
  return {
    translate: transform([r.number(), r.number()], shift),
    scale: transform([r.number(), r.number(), anchor, options], (x, y, at) => about([x / 100, 0, 0, y / 100], at)),
    rotate: transform([r.number(), anchor, options], (degrees, at) => about(turn(degrees), at)),
    flip: transform([r.oneOf("horizontal", "vertical", "both")], (axis) =>
      about([axis === "vertical" ? 1 : -1, 0, 0, axis === "horizontal" ? 1 : -1])),
  };
}

/** Copies a layer beside or into another, or to the top of a document. */
function duplicate(doc, source, { doc: target = doc, live: anchor } = {}, where = "placeBefore", name = `${source.name} copy`) {
  return layerObject(target, target.change("Duplicate Layer", () => {
    const made = Object.assign(edits.cloned(target, source), { name });
    if (anchor || target === doc) edits.place(target, made, anchor?.() ?? source, where);
    else target.state.layers.unshift(made);
    target.select(made);
    return made;
  }));
}

function layerObject(doc, layer) {
  if (!layer) return null;
  const { app } = doc;
  const { id } = layer;
  const live = () => app.document(doc.id).layer(id);
  const placement = constant("ElementPlacement");
  return app.handle("Layer", { doc, live }, {
    id: { value: id },
    document: { get: () => doc.object },
    ...properties(doc, live),
    ...transforms(doc, live),
    applyUnSharpMask: {
      since: "24.0",
      takes: [r.integer(1, 500), r.number(0.1, 1000), r.number(0, 255)],
      later: (...args) => doc.change("Unsharp Mask", () => edits.filter(doc, live(), "unsharpMask", { args })),
    },
    delete: { takes: [], now: () => doc.change("Delete Layer", () => edits.remove(doc, live())) },
    duplicate: {
      takes: [r.optional(app.is("Layer", "Document")), r.optional(placement), r.optional(r.string)],
      later: (relative, where, name) => duplicate(doc, live(), app.handles.get(relative), where, name),
    },
    move: {
      takes: [app.is("Layer"), placement],
      later: (anchor, where) => doc.change("Layer Order", () => edits.move(doc, live(), app.handles.get(anchor).live(), where)),
    },
    sendToBack: {
      takes: [],
      now: () => doc.change("Layer Order", () => edits.move(doc, live(), doc.siblingsOf(live()).findLast((other) => !other.background), "placeAfter")),
    },
    merge: { takes: [], later: () => layerObject(doc, doc.change("Merge Layers", () => edits.merge(doc))) },
    rasterize: {
      takes: [constant("RasterizeType")],
      later: () => doc.change("Rasterize", () => {
        if (live().children || live().adjustment) throw unavailable("Rastern");
        Object.assign(live(), { kind: "pixel", text: undefined, filters: undefined });
      }),
    },
  });
}

function layersObject(doc, list) {
  return doc.audit.collection("Layers", list, (layer) => layerObject(doc, layer), {
    getByName: { takes: [r.string], now: (name) => layerObject(doc, list().find((layer) => layer.name === name)) },
  });
}

module.exports = { layerObject, layersObject, duplicate, toByte };
