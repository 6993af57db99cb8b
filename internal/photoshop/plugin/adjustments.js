// Adjustment layers, between Easel's settings and Photoshop's descriptors. A setting that is left out is zero.
"use strict";

const { channel, enumerated, number, percent, readColor } = require("./dom.js");

/** @typedef {import("photoshop").Descriptor} Descriptor */
/** @typedef {Record<string, any>} Settings Go's tone.Adjustment. */

/** @type {Record<string, string>} */
const channels = { rgb: "composite", red: "red", green: "grain", blue: "blue" };
const hues = ["reds", "yellows", "greens", "cyans", "blues", "magentas"];
const edges = ["beginRamp", "beginSustain", "endSustain", "endRamp"];
const gradientLength = 4096;
/** The shares of red, green and blue in luminosity. */
const luminosity = [30, 59, 11];
/** Without this, a layer renders but cannot be edited in the Properties panel. */
const custom = { presetKind: enumerated("presetKindType", "presetKindCustom") };

const whole = (value = 0) => Math.round(value);
/** Photoshop ignores some settings that arrive as integers. */
const real = (value = 0) => (Number.isInteger(value) ? value + (value > 0 ? -0.0001 : 0.0001) : value);
const unreal = (value = 0) => Math.round(value * 1000) / 1000;
const shift = (/** @type {Settings} */ { hue, saturation, lightness }) => ({ hue: whole(hue), saturation: whole(saturation), lightness: whole(lightness) });
const balance = (levels = [0, 0, 0]) => levels.map(whole);

/** @type {(name: string, each: Settings, build: (settings: any) => Descriptor) => Descriptor[]} */
const byChannel = (name, each, build) => Object.entries(each).map(([key, settings]) => ({ _obj: name, channel: channel(channels[key]), ...build(settings) }));

/** @type {(list: Descriptor[], read: (entry: Descriptor) => unknown) => Settings} */
const fromChannels = (list, read) => Object.fromEntries(list.map((entry) => [
  entry.channel._value === "green" ? "green" : Object.keys(channels).find((key) => channels[key] === entry.channel._value) ?? "rgb",
  read(entry),
]));

/**
 * Each kind has the class of its descriptor, and a key without which a descriptor that is read back is not understood.
 * @type {Record<string, {type: string, key: string, build: (s: Settings) => Descriptor, read: (d: Descriptor) => Settings | undefined}>}
 */
const kinds = {
  curves: {
    type: "curves", key: "adjustment",
    build: (s) => ({
      ...custom,
      adjustment: byChannel("curvesAdjustment", s.curves, (/** @type {number[][]} */ points) => ({
        curve: [...points].sort((a, b) => a[0] - b[0]).map(([x, y]) => ({ _obj: "paint", horizontal: whole(x), vertical: whole(y) })),
      })),
    }),
    read: (d) => (d.adjustment.every((/** @type {Descriptor} */ { curve }) => curve) ? {
      curves: fromChannels(d.adjustment, ({ curve }) => curve.map((/** @type {Descriptor} */ point) => [point.horizontal, point.vertical])),
    } : undefined),
  },
  levels: {
    type: "levels", key: "adjustment",
    build: (s) => ({
      ...custom,
      adjustment: byChannel("levelsAdjustment", s.levels, (range) => ({
        input: [whole(range.input_black), whole(range.input_white)], gamma: range.gamma, output: [whole(range.output_black), whole(range.output_white)],
      })),
    }),
    read: (d) => ({
      levels: fromChannels(d.adjustment, ({ input = [0, 255], gamma = 1, output = [0, 255] }) => ({
        input_black: input[0], input_white: input[1], gamma, output_black: output[0], output_white: output[1],
      })),
    }),
  },
  brightness_contrast: {
    type: "brightnessEvent", key: "brightness",
    build: (s) => ({ ...custom, brightness: whole(s.brightness), center: whole(s.contrast), useLegacy: Boolean(s.legacy) }),
    read: (d) => ({ brightness: d.brightness, contrast: d.center, legacy: d.useLegacy }),
  },
  exposure: {
    type: "exposure", key: "exposure",
    build: (s) => ({ ...custom, exposure: real(s.exposure), offset: s.offset ?? 0, gammaCorrection: s.gamma ?? 1 }),
    read: (d) => ({ exposure: unreal(d.exposure), offset: d.offset, gamma: d.gammaCorrection }),
  },
  hue_saturation: {
    type: "hueSaturation", key: "adjustment",
    build: (s) => ({
      ...custom,
      colorize: Boolean(s.colorize),
      adjustment: [
        // A tint's hue runs from 0 to 360.
        { _obj: "hueSatAdjustmentV2", ...shift(s.colorize ? { ...s, hue: (whole(s.hue) + 360) % 360 } : s) },
        ...Object.entries(s.bands ?? {}).map(([name, band]) => ({
          _obj: "hueSatAdjustmentV2", localRange: hues.indexOf(name) + 1, ...Object.fromEntries(edges.map((edge, i) => [edge, whole(band.edges[i])])), ...shift(band),
        })),
      ],
    }),
    read: (d) => {
      /** @type {Descriptor[]} */
      const entries = d.adjustment;
      const master = shift(entries.find((entry) => !entry.localRange) ?? {});
      const bands = entries.filter((entry) => entry.localRange).map((band) => [hues[band.localRange - 1], { edges: edges.map((edge) => band[edge]), ...shift(band) }]);
      return { ...master, hue: master.hue > 180 ? master.hue - 360 : master.hue, colorize: d.colorize, bands: bands.length > 0 ? Object.fromEntries(bands) : undefined };
    },
  },
  vibrance: {
    type: "vibrance", key: "vibrance",
    build: (s) => ({ ...custom, vibrance: whole(s.vibrance), saturation: whole(s.saturation) }),
    read: (d) => ({ vibrance: d.vibrance, saturation: d.saturation }),
  },
  color_balance: {
    type: "colorBalance", key: "midtoneLevels",
    build: (s) => ({
      ...custom,
      shadowLevels: balance(s.shadows), midtoneLevels: balance(s.midtones), highlightLevels: balance(s.highlights), preserveLuminosity: Boolean(s.preserve_luminosity),
    }),
    read: (d) => ({ shadows: d.shadowLevels, midtones: d.midtoneLevels, highlights: d.highlightLevels, preserve_luminosity: d.preserveLuminosity }),
  },
  desaturate: {
    type: "channelMixer", key: "gray",
    build: () => {
      const [red, grain, blue] = luminosity.map(percent);
      return { ...custom, monochromatic: true, gray: { _obj: "channelMatrix", red, grain, blue, constant: percent(0) } };
    },
    read: ({ gray }) => ([gray.red, gray.grain, gray.blue, gray.constant ?? 0].map(number).join() === [...luminosity, 0].join() ? { method: "luminosity" } : undefined),
  },
  invert: { type: "invert", key: "_obj", build: () => ({}), read: () => ({}) },
  threshold: { type: "thresholdClassEvent", key: "level", build: (s) => ({ level: whole(s.threshold) }), read: (d) => ({ threshold: d.level }) },
  posterize: { type: "posterization", key: "levels", build: (s) => ({ levels: s.steps }), read: (d) => ({ steps: d.levels }) },
  gradient_map: {
    type: "gradientMapClass", key: "gradient",
    build: ({ gradient }) => ({
      gradient: {
        _obj: "gradientClassEvent",
        name: "Easel",
        gradientForm: enumerated("gradientForm", "customStops"),
        interfaceIconFrameDimmed: whole(((gradient.smoothness ?? 0) / 100) * gradientLength),
        colors: gradient.colors.map((/** @type {Settings} */ { at, color }) => ({
          _obj: "colorStop",
          color: { _obj: "RGBColor", red: 255 * color[0], grain: 255 * color[1], blue: 255 * color[2] },
          type: enumerated("colorStopType", "userStop"),
          location: whole(at * gradientLength),
          midpoint: 50,
        })),
        transparency: [0, gradientLength].map((location) => ({ _obj: "transferSpec", opacity: percent(100), location, midpoint: 50 })),
      },
    }),
    read: ({ gradient, reverse }) => (gradient.colors?.every((/** @type {Descriptor} */ { color }) => color?._obj === "RGBColor") ? {
      gradient: {
        reverse,
        smoothness: (100 * gradient.interfaceIconFrameDimmed) / gradientLength,
        colors: gradient.colors.map((/** @type {Descriptor} */ stop) => ({ at: stop.location / gradientLength, color: readColor(stop.color).map((tone) => tone / 255) })),
      },
    } : undefined),
  },
};

/** @param {Settings} settings */
function buildAdjustment(settings) {
  const { type, build } = kinds[settings.kind];
  return { _obj: type, ...build(settings) };
}

/**
 * Returns nothing for an adjustment that Easel cannot describe, and so must not replace.
 * @param {Descriptor | undefined} descriptor
 */
function readAdjustment(descriptor) {
  const found = Object.entries(kinds).find(([, { type, key }]) => descriptor?._obj === type && descriptor[key] !== undefined);
  const settings = descriptor && found?.[1].read(descriptor);
  return settings && { kind: found?.[0], ...settings };
}

module.exports = { buildAdjustment, readAdjustment, real };
