// The steps that edit a document. Each runs with its document in front and its history suspended. Easel decides their
// order, and what has to come before and after.
"use strict";

const { app, constants, imaging } = require("photoshop");
const { buildAdjustment, real } = require("./adjustments.js");
const { activate, channel, enumerated, failure, findLayer, percent, pixels, play } = require("./dom.js");
const { alphaChannels } = require("./state.js");

/** @typedef {import("photoshop").Document} Document */
/** @typedef {import("photoshop").Descriptor} Descriptor */
/** @typedef {import("./dom.js").Path} Path */
/** @typedef {{layer: Path}} OnLayer */
/** @typedef {{contents?: string, font?: string, size?: number, color?: number[], tracking?: number, leading?: number, align?: string, at?: import("photoshop").Point}} Text */

/** @type {Record<string, string>} */
const cameraRawKeys = {
  exposure: "$Ex12", contrast: "$Cr12", highlights: "$Hi12", shadows: "$Sh12", whites: "$Wh12", blacks: "$Bk12", texture: "$CrTx",
  clarity: "$Cl12", dehaze: "$Dhze", vibrance: "$Vibr", saturation: "saturation", sharpen: "sharpen", noise: "$LNR", color_noise: "$CNR",
  temperature: "$Temp", tint: "$Tint",
};

/**
 * Turns a filter on a layer's pixels. Without this it would act on the mask, if that was touched last.
 * @param {Document} document
 * @param {Path} path
 */
async function aim(document, path) {
  const layer = await activate(document, path);
  document.activeChannels = document.componentChannels;
  return layer;
}

/**
 * Sets only what is given, since setting anything flattens it across the whole text.
 * @param {import("photoshop").TextItem} item
 * @param {Text} text
 */
function setText(item, { contents, font, size, color, tracking, leading, align, at }) {
  assign(item, { contents });
  assign(item.characterStyle, { font, size, tracking });
  if (leading !== undefined) {
    assign(item.characterStyle, { useAutoLeading: leading === 0, leading: leading || undefined });
  }
  if (color) {
    const solid = new app.SolidColor();
    [solid.rgb.red, solid.rgb.green, solid.rgb.blue] = color;
    item.characterStyle.color = solid;
  }
  const { LEFT, CENTER, RIGHT } = constants.Justification;
  assign(item.paragraphStyle, { justification: align && { left: LEFT, center: CENTER, right: RIGHT }[align] });
  assign(item, { textClickPoint: at });
}

/**
 * @template {object} T
 * @param {T} object
 * @param {Partial<T>} values Those that are undefined are left alone.
 */
function assign(object, values) {
  Object.assign(object, Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)));
}

/**
 * @param {Document} document
 * @param {string} name
 */
function findChannel(document, name) {
  const found = alphaChannels(document).find((candidate) => candidate.name === name);
  if (!found) {
    throw failure("INVALID_ARGUMENT", `there is no channel ${JSON.stringify(name)}`);
  }
  return found;
}

/** @type {(name: "TOPLEFT" | "MIDDLECENTER" | "BOTTOMRIGHT") => string} */
const anchor = (name) => constants.AnchorPosition[name];

/** @type {Record<string, (document: Document, args: any, blob: Uint8Array) => unknown>} */
const edits = {
  addPixels: (document, /** @type {{name: string}} */ { name }) => document.createPixelLayer({ name }),
  addGroup: (document, /** @type {{name: string}} */ { name }) => document.createLayerGroup({ name }),
  addAdjustment: (_, /** @type {{name: string, adjustment: object}} */ { name, adjustment }) =>
    play({ _obj: "make", _target: [{ _ref: "adjustmentLayer" }], using: { _obj: "adjustmentLayer", name, type: buildAdjustment(adjustment) } }),
  async addText(document, /** @type {{name: string, text: Required<Text>}} */ { name, text }) {
    const { contents, font, size, ...rest } = text;
    const layer = await document.createTextLayer({ name, contents, fontName: font, fontSize: size, position: text.at });
    setText(layer.textItem, rest);
  },
  duplicate: async (document, /** @type {OnLayer} */ { layer }) => (await activate(document, layer)).duplicate(),
  delete: (document, /** @type {OnLayer} */ { layer }) => findLayer(document, layer).delete(),
  merge: async (document, /** @type {{layers: Path[]}} */ { layers }) => (await activate(document, ...layers)).merge(),
  selectLayers: (document, /** @type {{layers: Path[]}} */ { layers }) => activate(document, ...layers),

  update(document, /** @type {OnLayer & {name?: string, visible?: boolean, opacity?: number, fill?: number, blend?: string, clipped?: boolean}} */ args) {
    const { name, visible, opacity, fill, blend, clipped } = args;
    assign(findLayer(document, args.layer), { name, opacity, fillOpacity: fill, blendMode: blend, isClippingMask: clipped, visible });
  },
  // PLACEAFTER is reported to miss, so a layer only ever goes above another, into a group, or to the back.
  move: (document, /** @type {OnLayer & {to: Path, inside?: boolean}} */ { layer, to, inside }) =>
    findLayer(document, layer).move(findLayer(document, to), constants.ElementPlacement[inside ? "PLACEINSIDE" : "PLACEBEFORE"]),
  toBack: async (document, /** @type {OnLayer} */ { layer }) => (await activate(document, layer)).sendToBack(),
  async unlockBackground(document, /** @type {OnLayer} */ { layer }) {
    await activate(document, layer);
    return play({ _obj: "set", _target: [{ _ref: "layer", _property: "background" }], to: { _obj: "layer", opacity: percent(100), mode: enumerated("blendMode", "normal") } });
  },
  async setAdjustment(document, /** @type {OnLayer & {adjustment: object}} */ { layer, adjustment }) {
    return play({ _obj: "set", _target: [{ _ref: "adjustmentLayer", _id: (await activate(document, layer)).id }], to: buildAdjustment(adjustment) });
  },
  setText: (document, /** @type {OnLayer & {text: Text}} */ { layer, text }) => setText(findLayer(document, layer).textItem, text),
  rasterize: async (document, /** @type {OnLayer} */ { layer }) => (await activate(document, layer)).rasterize(constants.RasterizeType.ENTIRELAYER),
  async makeSmart(document, /** @type {OnLayer} */ { layer }) {
    await activate(document, layer);
    return play({ _obj: "newPlacedLayer" });
  },

  // constants.FlipAxis is documented, but absent.
  mirrorLayer: async (document, /** @type {OnLayer & {vertical: boolean}} */ { layer, vertical }) =>
    (await activate(document, layer)).flip(vertical ? "vertical" : "horizontal"),
  scaleLayer: async (document, /** @type {OnLayer & {x: number, y: number, anchor: "TOPLEFT" | "MIDDLECENTER"}} */ args) =>
    (await activate(document, args.layer)).scale(100 * args.x, 100 * args.y, anchor(args.anchor)),
  rotateLayer: async (document, /** @type {OnLayer & {degrees: number, anchor: "TOPLEFT" | "MIDDLECENTER"}} */ args) =>
    (await activate(document, args.layer)).rotate(args.degrees, anchor(args.anchor)),
  shiftLayer: async (document, /** @type {OnLayer & {x: number, y: number}} */ { layer, x, y }) => (await activate(document, layer)).translate(x, y),

  async addMask(document, /** @type {OnLayer & {from: "white" | "black" | "selection"}} */ { layer, from }) {
    await activate(document, layer);
    const using = enumerated("userMaskEnabled", { white: "revealAll", black: "hideAll", selection: "revealSelection" }[from]);
    return play({ _obj: "make", new: { _class: "channel" }, at: channel("mask"), using });
  },
  async enableMask(document, /** @type {OnLayer & {enabled: boolean}} */ { layer, enabled }) {
    await activate(document, layer);
    return play({ _obj: "set", _target: [{ _ref: "layer", ...enumerated("ordinal", "targetEnum") }], to: { _obj: "layer", userMaskEnabled: enabled } });
  },
  async removeMask(document, /** @type {OnLayer & {apply: boolean}} */ { layer, apply }) {
    await activate(document, layer);
    return play({ _obj: "delete", _target: [channel("mask")], apply });
  },

  async filter(document, /** @type {OnLayer & {kind: string, radius: number, shape?: string, amount: number, threshold?: number}} */ args) {
    const layer = await aim(document, args.layer);
    switch (args.kind) {
      case "sharpen":
        return layer.applyUnSharpMask(Math.round(args.amount), args.radius, Math.round(args.threshold ?? 0));
      case "gaussian_blur":
        return play({ _obj: "gaussianBlur", radius: pixels(args.radius) });
      case "high_pass":
        return play({ _obj: "highPass", radius: pixels(args.radius) });
      default:
        return play({
          _obj: args.kind === "minimum" ? "minimum" : "maximum",
          radius: pixels(Math.round(args.radius)),
          preserveShape: enumerated("preserveShape", args.shape === "round" ? "roundness" : "squareness"),
        });
    }
  },
  async cameraRaw(document, /** @type {OnLayer & {sliders: Record<string, number | undefined>, mixer: Record<string, number[]>, curve?: number[]}} */ args) {
    /** @type {Descriptor} */
    const command = { _obj: "Adobe Camera Raw Filter" };
    for (const [name, key] of Object.entries(cameraRawKeys).filter(([slider]) => typeof args.sliders[slider] === "number")) {
      command[key] = name === "exposure" ? real(args.sliders[name]) : args.sliders[name];
    }
    if ("$Temp" in command || "$Tint" in command) {
      command.$WBal = enumerated("$WBal", "customEnum");
    }
    for (const [name, prefix] of Object.entries({ hue: "$HA_", saturation: "$SA_", luminance: "$LA_" })) {
      args.mixer[name]?.forEach((value, i) => (command[prefix + "ROYGABPM"[i]] = value));
    }
    if (args.curve) {
      // Without its split points, the curve is ignored.
      const [$PC_S, $PC_D, $PC_L, $PC_H] = args.curve;
      Object.assign(command, { $PC_S, $PC_D, $PC_L, $PC_H, $PC_1: 25, $PC_2: 50, $PC_3: 75 });
    }
    await aim(document, args.layer);
    return play(command);
  },
  async fillFromSurroundings(document, /** @type {OnLayer} */ { layer }) {
    await aim(document, layer);
    return play({
      _obj: "fill", using: enumerated("fillContents", "contentAware"), contentAwareColorAdaptionFill: true, opacity: percent(100), mode: enumerated("blendMode", "normal"),
    });
  },

  /** Takes planar samples, of which 16-bit ones span their full range. */
  async put(document, /** @type {{into: "pixels" | "mask" | "selection", layer?: number, left: number, top: number, width: number, height: number, components: number, bits: number, replace: boolean}} */ args, blob) {
    const { into, left, top, width, height, components, replace } = args;
    // The copy starts its buffer, as a 16-bit view and Photoshop both need.
    const { buffer } = new Uint8Array(blob);
    const imageData = await imaging.createImageDataFromBuffer(args.bits === 16 ? new Uint16Array(buffer) : new Uint8Array(buffer), {
      width, height, components, chunky: false, fullRange: args.bits === 16, colorSpace: components > 2 ? "RGB" : "Grayscale",
      ...(into === "pixels" ? {} : { colorProfile: "Gray Gamma 2.2" }),
    });
    try {
      const target = { documentID: document.id, imageData, replace, targetBounds: { left, top } };
      await (into === "selection" ? imaging.putSelection(target) : imaging[into === "mask" ? "putLayerMask" : "putPixels"]({ ...target, layerID: args.layer }));
    } finally {
      imageData.dispose();
    }
  },
  deselect: (document) => document.selection.deselect(),
  find: (_, /** @type {{sky: boolean}} */ { sky }) => play({ _obj: sky ? "selectSky" : "autoCutout", sampleAllLayers: false }),
  saveChannel: (document, /** @type {{name: string}} */ { name }) => document.selection.save(name),
  loadChannel: (document, /** @type {{name: string}} */ { name }) => document.selection.load(findChannel(document, name)),
  deleteChannel: (document, /** @type {{name: string}} */ { name }) => findChannel(document, name).remove(),

  crop: (_, /** @type {import("photoshop").Bounds & {trim: boolean}} */ { left, top, right, bottom, trim }) => play({
    _obj: "crop",
    to: { _obj: "rectangle", top: pixels(top), left: pixels(left), bottom: pixels(bottom), right: pixels(right) },
    angle: { _unit: "angleUnit", _value: 0 },
    delete: trim,
  }),
  resizeCanvas: (document, /** @type {{width: number, height: number, anchor: "TOPLEFT" | "MIDDLECENTER" | "BOTTOMRIGHT"}} */ args) =>
    document.resizeCanvas(args.width, args.height, anchor(args.anchor)),
  resize: (document, /** @type {{width: number, height: number}} */ { width, height }) => document.resizeImage(width, height, undefined, constants.ResampleMethod.BICUBIC),
  rotate: (document, /** @type {{degrees: number}} */ { degrees }) => document.rotate(degrees),
  mirror: (_, /** @type {{vertical: boolean}} */ { vertical }) =>
    play({ _obj: "flip", _target: [{ _ref: "document", ...enumerated("ordinal", "first") }], axis: enumerated("orientation", vertical ? "vertical" : "horizontal") }),
  toColor: (document) => document.changeMode(constants.ChangeMode.RGB),
};

module.exports = { edits };
