// The table of confirmed descriptors. One that is not here, to the last key and unit, is a violation.
"use strict";

const r = require("./rules");

// Adobe's pages are those of AdobeDocs/uxp-photoshop. The others are public projects on GitHub.
const adobe = "Adobe's batchPlay page";
const eventCodes = "Adobe's Event Codes page";
const drmedia = "drmedia/photoshop-mcp, measured in 27.8";
const adbMCP = "mikechambers/adb-mcp, read but not reported run";
const recorded = "recordings and read-backs in other public plug-ins";

const pixels = (inner) => r.unit("pixelsUnit", inner);
const percent = r.unit("percentUnit", r.number(0, 100));
const signed = (limit) => r.integer(-limit, limit);
const byte = r.number(0, 255);
const object = (name, fields) => r.shape({ _obj: name, ...fields });
const normal = r.enumerated("blendMode", "normal");
const rgb = object("RGBColor", { red: byte, grain: byte, blue: byte });
const token = r.shape({ _path: r.string, _kind: "local" });

const current = (name) => r.shape({ _ref: name, _enum: "ordinal", "_value?": "targetEnum" });
const element = (name) => r.either(r.shape({ _ref: name, _id: r.integer(0) }), current(name));
const classOf = (name) => r.shape({ _ref: name });
const channel = (...names) => r.shape({ _ref: "channel", _enum: "channel", _value: r.oneOf(...names) });
const named = (name) => r.shape({ _ref: name, _name: r.string });

/** A reference's parts, most specific first. Adobe writes it as a list, as {_ref: list}, or as a lone part. */
const parts = (reference) => (Array.isArray(reference?._ref) ? reference._ref : [reference ?? []].flat());

/** Accepts a reference with these parts, which may go on to name the document and the application. */
const reference = (...rules) => (value, name) => {
  const given = parts(value);
  const rest = given.slice(rules.length).map((part) => (part?._ref === "application" ? classOf("application") : element("document")));
  return [...rules, ...rest].map((rule, i) => rule(given[i], `${name}[${i}]`)).find(Boolean) ?? "";
};

const stop = { location: r.integer(0, 4096), midpoint: r.integer(0, 100) };
const gradient = object("gradientClassEvent", {
  "name?": r.string,
  gradientForm: r.enumerated("gradientForm", "customStops"),
  interfaceIconFrameDimmed: r.number(0, 4096),
  colors: r.list(object("colorStop", { ...stop, color: rgb, type: r.enumerated("colorStopType", "userStop") }), 2),
  transparency: r.list(object("transferSpec", { ...stop, opacity: percent }), 2),
});

// Without presetKind an adjustment renders, but cannot be edited in the Properties panel.
const preset = { presetKind: r.enumerated("presetKindType", "presetKindCustom", "presetKindDefault") };
const perChannel = (name, fields) => r.list(object(name, { channel: channel("composite", "red", "grain", "blue"), ...fields }), 1);
const triple = r.list(signed(100), 3, 3);
const share = r.unit("percentUnit", r.number(-200, 200));
const mix = object("channelMatrix", { "red?": share, "grain?": share, "blue?": share, "constant?": share });
const hue = r.integer(0, 360);

/** The types of adjustment layer: each one's source, LayerKind and keys. */
const adjustments = {
  curves: [drmedia, "curves", {
    ...preset, adjustment: perChannel("curvesAdjustment", { curve: r.list(object("paint", { horizontal: byte, vertical: byte }), 2, 16) }),
  }],
  levels: [drmedia, "levels", {
    ...preset,
    adjustment: perChannel("levelsAdjustment", {
      "input?": r.list(r.integer(0, 255), 2, 2), "gamma?": r.number(0.01, 9.99), "output?": r.list(r.integer(0, 255), 2, 2),
    }),
  }],
  brightnessEvent: [drmedia, "brightnessContrast", {
    "presetKind?": preset.presetKind, brightness: signed(150), center: r.integer(-50, 100), useLegacy: r.boolean,
  }],
  hueSaturation: [`${drmedia}; ranges from ${recorded}`, "hueSaturation", {
    ...preset,
    colorize: r.boolean,
    adjustment: r.list(object("hueSatAdjustmentV2", {
      hue: r.integer(-180, 360), saturation: signed(100), lightness: signed(100),
      "localRange?": r.integer(1, 6), "beginRamp?": hue, "beginSustain?": hue, "endSustain?": hue, "endRamp?": hue,
    }), 1),
  }],
  vibrance: [drmedia, "vibrance", { "presetKind?": preset.presetKind, vibrance: signed(100), saturation: signed(100) }],
  colorBalance: [drmedia, "colorBalance", {
    "presetKind?": preset.presetKind, shadowLevels: triple, midtoneLevels: triple, highlightLevels: triple, preserveLuminosity: r.boolean,
  }],
  exposure: [drmedia, "exposure", { ...preset, exposure: r.number(-20, 20), offset: r.number(-0.5, 0.5), gammaCorrection: r.number(0.01, 9.99) }],
  channelMixer: [drmedia, "channelMixer", { ...preset, "monochromatic?": r.boolean, "gray?": mix, "red?": mix, "grain?": mix, "blue?": mix }],
  invert: [recorded, "inversion", {}],
  posterization: [recorded, "posterize", { levels: r.integer(2, 255) }],
  thresholdClassEvent: [recorded, "threshold", { level: r.integer(1, 255) }],
  gradientMapClass: [recorded, "gradientMap", { gradient }],
};
const adjustment = r.byClass(Object.fromEntries(Object.entries(adjustments).map(([name, [, , fields]]) => [name, fields])));

const sliders = (rule, keys) => Object.fromEntries(keys.map((key) => [`${key}?`, rule]));
const cameraRaw = {
  ...sliders(signed(100), "$Cr12 $Hi12 $Sh12 $Wh12 $Bk12 $CrTx $Cl12 $Dhze $Vibr saturation $Temp $Tint $PC_H $PC_L $PC_D $PC_S".split(" ")),
  ...sliders(signed(100), ["$HA_", "$SA_", "$LA_"].flatMap((prefix) => [..."ROYGABPM"].map((color) => prefix + color))),
  ...sliders(r.integer(0, 100), ["$LNR", "$CNR", "$PC_1", "$PC_2", "$PC_3"]),
  "$Ex12?": r.number(-5.001, 5.001), "sharpen?": r.integer(0, 150), "$WBal?": r.enumerated("$WBal", "customEnum"), "$LCs?": r.string,
};

const layerProperty = r.oneOf(
  ...`layerID name layerKind layerSection visible opacity fillOpacity mode group background hasUserMask userMaskEnabled hasVectorMask
  vectorMaskEnabled bounds boundsNoEffects boundsNoMask layerEffects layerLocking linkedLayerIDs adjustment smartObject textKey`.split(/\s+/));
const lenience = { "options?": r.shape({ "failOnMissingProperty?": r.boolean, "failOnMissingElement?": r.boolean }) };
const range = r.shape({ _obj: "layer", index: r.integer(0), count: r.integer(-1) });
const tuple = (...rules) => (value, name) =>
  r.list(r.anything, rules.length, rules.length)(value, name) || (rules.map((rule, i) => rule(value[i], `${name}[${i}]`)).find(Boolean) ?? "");
const layer = reference(element("layer"));
const radius = pixels(r.number(0.1, 1000));
const shaped = { radius: pixels(r.number(0.2, 500)), preserveShape: r.enumerated("preserveShape", "roundness", "squareness") };
const sampling = { "_target?": layer, sampleAllLayers: r.boolean };

/** Each row is the name of what it does (see batchplay.js), the event, its source and its keys. */
const descriptors = [
  ["get", "get", `${adobe}; properties from ${drmedia} and ${recorded}`, {
    _target: reference(r.shape({ "_ref?": "property", _property: layerProperty }), element("layer")),
  }],
  ["getSeveral", "multiGet", adobe, { _target: layer, extendedReference: tuple(r.list(layerProperty, 1)), ...lenience }],
  ["getRange", "multiGet", adobe, {
    _target: reference(element("document")), extendedReference: tuple(r.list(layerProperty, 1), range), ...lenience,
  }],
  ["selectLayer", "select", `${eventCodes}; keys from ${recorded}`, {
    _target: layer, makeVisible: r.oneOf(false), "selectionModifier?": r.enumerated("selectionModifierType", "addToSelection"),
  }],
  ["sky", "selectSky", drmedia, sampling],
  ["subject", "autoCutout", adbMCP, sampling],
  ["filter", "gaussianBlur", drmedia, { radius }],
  ["filter", "highPass", drmedia, { radius }],
  ["filter", "minimum", drmedia, shaped],
  ["filter", "maximum", drmedia, shaped],
  ["cameraRaw", "Adobe Camera Raw Filter", drmedia, cameraRaw],
  ["addAdjustment", "make", drmedia, {
    _target: reference(classOf("adjustmentLayer")), using: object("adjustmentLayer", { "name?": r.string, type: adjustment }),
  }],
  ["setAdjustment", "set", drmedia, { _target: reference(element("adjustmentLayer")), to: adjustment }],
  ["addMask", "make", drmedia, {
    new: r.shape({ _class: "channel" }), at: channel("mask"), using: r.enumerated("userMaskEnabled", "revealAll", "hideAll", "revealSelection"),
  }],
  ["enableMask", "set", drmedia, { _target: layer, to: object("layer", { userMaskEnabled: r.boolean }) }],
  ["removeMask", "delete", drmedia, { _target: reference(channel("mask")), "apply?": r.boolean }],
  ["fill", "fill", drmedia, {
    using: r.enumerated("fillContents", "white", "black", "contentAware"), opacity: percent, mode: normal, "contentAwareColorAdaptionFill?": r.boolean,
  }],
  ["crop", "crop", drmedia, { to: object("rectangle", r.sides(pixels(r.integer()))), angle: r.unit("angleUnit", r.oneOf(0)), delete: r.boolean }],
  ["flip", "flip", `${eventCodes}; keys from ${recorded}`, {
    _target: reference(r.either(element("document"), r.shape({ _ref: "document", _enum: "ordinal", _value: "first" }))),
    axis: r.enumerated("orientation", "horizontal", "vertical"),
  }],
  ["stamp", "mergeVisible", drmedia, { duplicate: r.oneOf(true) }],
  ["toSmartObject", "newPlacedLayer", drmedia, {}],
  ["unlockBackground", "set", drmedia, {
    _target: reference(r.shape({ _ref: "layer", _property: "background" })), to: object("layer", { opacity: percent, mode: normal }),
  }],
  ["place", "placeEvent", drmedia, { null: token, "linked?": r.oneOf(false), freeTransformCenterState: r.enumerated("quadCenterState", "QCSAverage") }],
  ["snapshot", "make", drmedia, {
    _target: reference(classOf("snapshotClass")), name: r.string, using: r.enumerated("historyState", "fullDocument"),
    from: r.shape({ _ref: "historyState", _property: "currentHistoryState" }),
  }],
  ["restore", "select", drmedia, { _target: reference(named("snapshotClass")) }],
];

// The other two values of dialogOptions can show a dialog.
const common = { _obj: r.string, "_options?": r.shape({ "dialogOptions?": "silent", "suppressProgressBar?": r.boolean }) };

/** Returns the name of what a descriptor does, or throws a violation. */
function confirm(audit, descriptor) {
  const event = descriptor?._obj;
  const rows = descriptors.filter((row) => row[1] === event);
  if (rows.length === 0) throw audit.violation(`the event ${event} is not confirmed`);
  const problems = rows.map(([action, , , fields]) => r.shape({ ...common, ...fields })(descriptor, `${event} (${action})`));
  if (!problems.includes("")) throw audit.violation(problems.join("; or "));
  return rows[problems.indexOf("")][0];
}

module.exports = { confirm, parts, adjustments };
