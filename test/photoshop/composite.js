// Composites what follows from published arithmetic, and reports the rest as not rendered.
"use strict";

const { clamp, solid, nowhere, union } = require("./raster");

const screen = (b, s) => b + s - b * s;
const dodge = (b, s) => (b === 0 ? 0 : Math.min(1, b / (1 - s)));
const burn = (b, s) => (b === 1 ? 1 : 1 - Math.min(1, (1 - b) / s));
const hardLight = (b, s) => (s <= 0.5 ? 2 * b * s : screen(b, 2 * s - 1));

// Each takes a sample of the backdrop and one of the source. Soft light is left out: its published formulas disagree.
const separable = {
  normal: (_, s) => s,
  passThrough: (_, s) => s,
  darken: Math.min,
  multiply: (b, s) => b * s,
  colorBurn: burn,
  linearBurn: (b, s) => b + s - 1,
  lighten: Math.max,
  screen,
  colorDodge: dodge,
  linearDodge: (b, s) => b + s,
  overlay: (b, s) => hardLight(s, b),
  hardLight,
  vividLight: (b, s) => (s <= 0.5 ? burn(b, 2 * s) : dodge(b, 2 * s - 1)),
  linearLight: (b, s) => b + 2 * s - 1,
  pinLight: (b, s) => (s <= 0.5 ? Math.min(b, 2 * s) : Math.max(b, 2 * s - 1)),
  hardMix: (b, s) => (b + s >= 1 - 1e-6 ? 1 : 0),
  difference: (b, s) => Math.abs(b - s),
  exclusion: (b, s) => b + s - 2 * b * s,
  blendSubtraction: (b, s) => b - s,
  blendDivide: (b, s) => (b === 0 ? 0 : b / s),
};

/** Lays a source pixel, at a strength, over a backdrop pixel. */
function over(backdrop, source, strength = 1, blend = separable.normal) {
  const [below, above] = [backdrop[3], source[3] * strength];
  if (above === 0) return backdrop;
  const alpha = above + below * (1 - above);
  const mix = (c) => (above * ((1 - below) * source[c] + below * clamp(blend(backdrop[c], source[c]))) + (1 - above) * below * backdrop[c]) / alpha;
  return [mix(0), mix(1), mix(2), alpha];
}

const onWhite = (pixel) => over([1, 1, 1, 1], pixel);

function fade(from, to, t) {
  const alpha = from[3] + (to[3] - from[3]) * t;
  const mix = (c) => (alpha ? (from[c] * from[3] * (1 - t) + to[c] * to[3] * t) / alpha : 0);
  return [mix(0), mix(1), mix(2), alpha];
}

function line({ curve }) {
  if (curve.length !== 2) return null;
  const [a, b] = curve;
  return (v) => (a.vertical + clamp((v * 255 - a.horizontal) / (b.horizontal - a.horizontal)) * (b.vertical - a.vertical)) / 255;
}

function levels({ input = [0, 255], gamma = 1, output = [0, 255] }) {
  return (v) => (output[0] + clamp((v * 255 - input[0]) / (input[1] - input[0])) ** (1 / gamma) * (output[1] - output[0])) / 255;
}

/** Returns the function of a sample and its channel's index, or null if Photoshop's arithmetic is not published. */
function tone(adjustment) {
  if (adjustment._obj === "invert") return (v) => 1 - v;
  const make = { curves: line, levels }[adjustment._obj];
  if (!make) return null;
  const named = Object.fromEntries((adjustment.adjustment ?? []).map((entry) => [entry.channel._value, make(entry)]));
  if (Object.values(named).includes(null)) return null;
  const same = (v) => v;
  const own = ["red", "grain", "blue"].map((name) => named[name] ?? same);
  return (v, c) => (named.composite ?? same)(own[c](v));
}

/** Composites layers, given top first, within some bounds. */
function composite(audit, layers, bounds) {
  const clear = solid(bounds, [0, 0, 0, 0]);

  function blendOf(layer) {
    if (!separable[layer.blend]) audit.notRendered(`blend ${layer.blend}`);
    return separable[layer.blend] ?? separable.normal;
  }

  const strength = (layer, x, y) =>
    layer.opacity / 255 * layer.fill / 255 * (layer.mask && layer.maskEnabled ? layer.mask.cover(x, y) : 1);

  function adjust(backdrop, layer) {
    const change = tone(layer.adjustment);
    if (!change) {
      audit.notRendered(`adjustment ${layer.adjustment._obj}`, layer.adjustment);
      return backdrop;
    }
    const blend = blendOf(layer);
    return backdrop.map((pixel, x, y) =>
      pixel.map((v, c) => (c === 3 ? v : v + (clamp(blend(v, change(v, c))) - v) * strength(layer, x, y))));
  }

  function lay(backdrop, layer, clipped) {
    if (layer.adjustment) return adjust(backdrop, layer);
    if (layer.effects) audit.notRendered("style", layer.effects);
    if (layer.blend === "passThrough" && clipped.length === 0) {
      const result = stack(backdrop, layer.children);
      return backdrop.map((pixel, x, y) => fade(pixel, result.at(x, y), strength(layer, x, y)));
    }
    const base = layer.children ? stack(clear, layer.children) : layer.pixels;
    // Clipped layers are drawn on an opaque copy of their base, which then gets its own transparency back.
    const opaque = clipped.length ? base.map((pixel) => [pixel[0], pixel[1], pixel[2], 1], bounds) : base;
    const colors = clipped.reduce((below, above) => lay(below, above, []), opaque);
    const blend = blendOf(layer);
    return backdrop.map((pixel, x, y) =>
      over(pixel, colors.at(x, y), strength(layer, x, y) * (clipped.length ? base.cover(x, y) : 1), blend));
  }

  function stack(backdrop, siblings) {
    const runs = [];
    for (const layer of siblings.toReversed()) {
      if (layer.clipped && runs.length) runs.at(-1).push(layer);
      else runs.push([layer]);
    }
    return runs.reduce((below, [base, ...clipped]) =>
      (base.visible ? lay(below, base, clipped.filter((layer) => layer.visible)) : below), backdrop);
  }

  return stack(clear, layers);
}

/** The bounds of all the pixels that the layers hold. */
const contentOf = (layers) =>
  layers.reduce((sum, layer) => union(sum, layer.children ? contentOf(layer.children) : layer.pixels.content()), nowhere);

/** A mask of where some pixels are opaque. */
module.exports = { composite, contentOf, over, onWhite };
