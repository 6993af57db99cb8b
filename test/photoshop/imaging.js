// The `imaging` module.
"use strict";

const { Refusal, unavailable } = require("./audit");
const { composite, contentOf, over, onWhite } = require("./composite");
const { workingProfile } = require("./document");
const { Raster, rect, nowhere, isEmpty, contains, intersect, union, shift, solid, uniformMask, unpack, pack } = require("./raster");
const r = require("./rules");

const maskProfile = "Gray Gamma 2.2";
const cacheLevels = 4;

const colorSpace = r.oneOf("RGB", "Grayscale");
const corner = { left: r.integer(), top: r.integer() };
const source = {
  "documentID?": r.integer(),
  "sourceBounds?": r.either(r.shape(r.sides(r.integer())), r.shape({ ...corner, width: r.integer(1), height: r.integer(1) })),
  "targetSize?": r.either(r.shape({ width: r.integer(1), "height?": r.integer(1) }), r.shape({ height: r.integer(1) })),
};

const regionOf = ({ left, top, width, height, right = left + width, bottom = top + height }) => rect(left, top, right, bottom);
const fullScale = (componentSize, fullRange) => (componentSize === 8 ? 255 : fullRange ? 65535 : 32768);

/** Swaps rows and columns, which turns chunky samples into planar ones, and back. */
function transposed(values, columns) {
  const rows = values.length / columns;
  return values.map((_, i) => values[i % rows * columns + Math.floor(i / rows)]);
}

/** Returns the module. Images that have not been disposed of are kept in `app.images`. */
function imagingModule(app) {
  const { audit } = app;

  function imageData(origin, raster, { gray, alpha, componentSize, colorProfile }) {
    const components = (gray ? 1 : 3) + Number(alpha);
    const image = { origin };
    app.images.add(image);
    const live = () => {
      if (!app.images.has(image)) throw audit.violation(`the image from ${origin} was used after dispose`);
      return raster;
    };
    const space = gray ? "Grayscale" : "RGB";
    const facts = {
      width: raster.width, height: raster.height, components, componentSize, colorProfile, colorSpace: space, hasAlpha: alpha,
      pixelFormat: space + (alpha ? (gray ? "Alpha" : "A") : ""), isChunky: true, type: "image/uncompressed",
    };
    return app.handle("PhotoshopImageData", { live, ...facts }, {
      ...Object.fromEntries(Object.entries(facts).map(([key, value]) => [key, { value }])),
      getData: {
        takes: [r.optional(r.shape({ "chunky?": r.boolean, "fullRange?": r.boolean }))],
        later: ({ chunky = true, fullRange } = {}) => {
          const values = pack(live(), components, fullScale(componentSize, fullRange));
          return chunky ? values : transposed(values, components);
        },
      },
      dispose: { takes: [], now: () => void app.images.delete(image) },
    });
  }

  /** Scales what was read. The bounds that go with it are those of the cache level. */
  function result(origin, raster, targetSize, format) {
    // Both messages are reported in English, whatever Photoshop's language.
    if (isEmpty(raster.bounds)) throw new Refusal(1, targetSize ? "grabPixels: got invalid empty image region" : "No pixels in the requested area");
    if (!targetSize) return { imageData: imageData(origin, raster, format), sourceBounds: { ...raster.bounds }, level: 0 };
    const scale = targetSize.width ? targetSize.width / raster.width : targetSize.height / raster.height;
    const { width = Math.max(1, Math.round(raster.width * scale)), height = Math.max(1, Math.round(raster.height * scale)) } = targetSize;
    if (scale !== 1) audit.assume("targetSize applies to the trimmed bounds, and averages pixels");
    const level = Math.max(0, Math.min(Math.floor(-Math.log2(scale)), cacheLevels - 1));
    const sourceBounds = Object.fromEntries(Object.entries(raster.bounds).map(([key, v]) => [key, Math.round(v / 2 ** level)]));
    return { imageData: imageData(origin, raster.scaled(width, height), format), sourceBounds, level };
  }

  function converts(from, to) {
    if (from && to && from !== to) audit.notRendered("colour conversion", { from, to });
  }

  function getPixels(doc, options) {
    const { layerID, historyStateID, sourceBounds, targetSize, componentSize = -1, applyAlpha } = options;
    const state = historyStateID === undefined ? doc.state : doc.historyState(historyStateID).state;
    if (componentSize === 8 && state.depth === 16) throw new Refusal(-32005, "Photoshop-Fehler. Code: -32005.");
    const canvas = rect(0, 0, state.width, state.height);
    const layer = layerID === undefined ? null : doc.layer(layerID, state);
    let pixels = layer?.pixels;
    if (!layer) pixels = composite(audit, state.layers, sourceBounds ? intersect(regionOf(sourceBounds), canvas) : canvas);
    else if (layer.adjustment) pixels = solid(canvas, [1, 1, 1, 1]);
    else if (layer.children) pixels = composite(audit, layer.children, contentOf(layer.children));
    if (layer?.children) audit.assume("the pixels of a group are the composite of its contents");
    if (layer?.mask) audit.assume("the pixels of a layer come without its mask");
    pixels = pixels.rounded(state.depth);
    pixels = pixels.within(intersect(pixels.content(), sourceBounds ? regionOf(sourceBounds) : pixels.bounds));
    const opaque = layer ? layer.background : state.layers.some(({ background, visible }) => background && visible);
    const gray = options.colorSpace ? options.colorSpace === "Grayscale" : state.gray;
    const colorProfile = options.colorProfile ?? (gray === state.gray ? state.profile : workingProfile(gray));
    converts(state.profile, colorProfile);
    return result("getPixels", applyAlpha ? pixels.map(onWhite) : pixels, targetSize,
      { gray, alpha: !opaque && !applyAlpha, componentSize: componentSize === -1 ? state.depth : componentSize, colorProfile });
  }

  function getMask(origin, mask, { sourceBounds, targetSize }, componentSize) {
    const region = sourceBounds ? regionOf(sourceBounds) : mask.bounds;
    return result(origin, mask.within(region), targetSize, { gray: true, alpha: false, componentSize, colorProfile: maskProfile });
  }

  function placed({ imageData: image, targetBounds: { left, top } = { left: 0, top: 0 } }) {
    return app.handles.get(image).live().transformed(shift(left, top));
  }

  function placedMask(options) {
    if (app.handles.get(options.imageData).components !== 1) throw audit.violation("a mask must have one grey component");
    const pixels = placed(options);
    return new Raster(pixels.bounds, 1, (x, y) => pixels.at(x, y));
  }

  function putPixels(doc, options) {
    const layer = doc.layer(options.layerID);
    if (layer.kind !== "pixel") throw audit.violation(`putPixels needs a pixel layer, but layer ${layer.id} is ${layer.kind}`);
    const image = app.handles.get(options.imageData);
    if (image.componentSize !== doc.state.depth) audit.assume("putPixels converts between depths");
    converts(image.colorProfile, doc.state.profile);
    let pixels = placed(options);
    if (options.replace === false) {
      audit.assume("putPixels without replace lays the new pixels over the old");
      const patch = pixels;
      pixels = layer.pixels.map((pixel, x, y) => over(pixel, patch.at(x, y)), union(layer.pixels.bounds, patch.bounds));
    }
    layer.pixels = (layer.background ? pixels.map(onWhite, doc.canvas) : pixels).rounded(doc.state.depth);
  }

  function putLayerMask(doc, options) {
    const layer = doc.layer(options.layerID);
    if (layer.background) throw unavailable("Maske");
    if (!layer.mask) audit.assume("putLayerMask gives a mask to a layer that has none");
    const patch = placedMask(options);
    if (options.replace !== false) audit.assume("a replaced mask shows everything beyond the new pixels");
    const old = (options.replace === false && layer.mask) || uniformMask(1);
    layer.mask = old.map((pixel, x, y) => (contains(patch.bounds, x, y) ? patch.at(x, y) : pixel), union(old.bounds, patch.bounds))
      .rounded(doc.state.depth);
  }

  function putSelection(doc, options) {
    const patch = placedMask(options);
    const old = (options.replace === false && doc.state.selection) || uniformMask(0);
    doc.selectPixels(old.map(([v], x, y) => [Math.max(v, patch.cover(x, y))], union(old.bounds, patch.bounds)));
  }

  function createImageDataFromBuffer(values, { width, height, components, colorSpace: space, colorProfile = "", chunky = true, fullRange }) {
    const componentSize = values.BYTES_PER_ELEMENT * 8;
    const full = fullScale(componentSize, fullRange);
    const gray = space === "Grayscale";
    audit.check(r.oneOf(width * height * components), values.length, "the length of the buffer");
    audit.check(gray ? r.oneOf(1, 2) : r.oneOf(3, 4), components, `the components of ${space}`);
    if (values.some((v) => v > full)) throw audit.violation("16-bit samples above 32768 need fullRange");
    return imageData("createImageDataFromBuffer", unpack(chunky ? values : transposed(values, width * height), { width, height, components }, full),
      { gray, alpha: components % 2 === 0, componentSize, colorProfile });
  }

  const reader = (name, fields, read) => ({
    takes: [r.shape({ ...source, ...fields })],
    later: (options) => {
      app.mayChange(`imaging.${name}`);
      return read(app.document(options.documentID), options);
    },
  });
  const writer = (fields, write) => ({
    takes: [r.shape({
      "documentID?": r.integer(), imageData: app.is("PhotoshopImageData"), "replace?": r.boolean, "commandName?": r.string,
      "targetBounds?": r.shape({ ...corner, "width?": r.integer(), "height?": r.integer() }), ...fields,
    })],
    later: (options) => {
      const doc = app.document(options.documentID);
      doc.change(options.commandName ?? write.name, () => write(doc, options));
    },
  });
  const maskOf = { layerID: r.integer(), "kind?": "user" };

  return audit.object("imaging", {
    getPixels: reader("getPixels", {
      "layerID?": r.integer(), "historyStateID?": r.integer(), "colorSpace?": colorSpace, "colorProfile?": r.string,
      "componentSize?": r.oneOf(-1, 8, 16), "applyAlpha?": r.boolean,
    }, getPixels),
    getLayerMask: reader("getLayerMask", maskOf, (doc, options) => {
      const { mask } = doc.layer(options.layerID);
      if (!mask) throw unavailable("Maske");
      return getMask("getLayerMask", mask, options, doc.state.depth);
    }),
    getSelection: reader("getSelection", {}, ({ state: { selection } }, { sourceBounds, targetSize }) => {
      const bounds = selection?.bounds ?? nowhere;
      const trimmed = sourceBounds ? intersect(bounds, regionOf(sourceBounds)) : bounds;
      return getMask("getSelection", selection ?? uniformMask(0), { sourceBounds: trimmed, targetSize }, 8);
    }),
    putPixels: writer({ layerID: r.integer() }, putPixels),
    putLayerMask: writer(maskOf, putLayerMask),
    putSelection: writer({}, putSelection),
    createImageDataFromBuffer: {
      takes: [
        r.rule("a Uint8Array or Uint16Array", (v) => v instanceof Uint8Array || v instanceof Uint16Array),
        r.shape({
          width: r.integer(1), height: r.integer(1), components: r.integer(1, 4), colorSpace,
          "chunky?": r.boolean, "colorProfile?": r.string, "fullRange?": r.boolean,
        }),
      ],
      later: createImageDataFromBuffer,
    },
  });
}

module.exports = { imagingModule };
