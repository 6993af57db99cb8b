// Text layers and colours. A block for each line stands in for the glyphs.
"use strict";

const { constant } = require("./constants");
const { Raster, rect, nowhere, union, contains } = require("./raster");
const r = require("./rules");

const defaultFont = "MyriadPro-Regular";

/** Makes a SolidColor over an array of red, green and blue. Its components must be set one by one. */
function colorObject(app, rgb = [255, 255, 255]) {
  const component = (i) => ({ get: () => rgb[i], rule: r.number(0, 255), set: (value) => { rgb[i] = value; } });
  const components = app.handle("RGBColor", {}, {
    red: component(0),
    green: component(1),
    blue: component(2),
    hexValue: { get: () => Buffer.from(rgb.map(Math.round)).toString("hex").toUpperCase() },
  });
  return app.handle("SolidColor", { rgb }, { rgb: { value: components } });
}

const rgbOf = (app, color) => [...app.handles.get(color).rgb];

/** Draws a text layer afresh. An unknown font is silently replaced, and only CR breaks a line. */
function typeset(doc, layer) {
  const { text } = layer;
  if (!doc.app.fonts.some((font) => font.postScriptName === text.font)) text.font = defaultFont;
  if (text.contents.includes("\n")) throw doc.audit.violation("a line break in text must be CR, not LF");
  const lines = text.contents.split("\r").map((line, i) => {
    const width = [...line].length * text.size * (0.5 + text.tracking / 1000);
    const left = text.x - width * ({ center: 0.5, right: 1 }[text.justification] ?? 0);
    const baseline = text.y + i * (text.leading ?? text.size * 1.2);
    return rect(...[left, baseline - text.size * 0.7, left + width, baseline].map(Math.round));
  });
  const ink = text.color.map((v) => v / 255);
  layer.pixels = new Raster(lines.reduce(union, nowhere), 4, (x, y) => [...ink, Number(lines.some((line) => contains(line, x, y)))]);
  doc.audit.notRendered("text", { ...text });
}

/** The rule for a length that the reference limits in points, but that is given in the document's pixels. */
const points = (doc, low, high) => r.number(low * doc.state.resolution / 72, high * doc.state.resolution / 72);
const position = r.shape({ x: r.number(), y: r.number() });

const textOptions = (doc) => ({
  "contents?": r.string, "fontName?": r.string, "fontSize?": points(doc, 0.01, 1296), "position?": position, "textColor?": doc.app.is("SolidColor"),
});

function newText(doc, { contents = "Lorem Ipsum", fontName = defaultFont, fontSize = 12, position: at, textColor }) {
  return {
    contents, font: fontName, size: fontSize, x: doc.state.width / 2, y: doc.state.height / 2, ...at,
    color: textColor ? rgbOf(doc.app, textColor) : [0, 0, 0], justification: "left", leading: null, tracking: 0, fauxBold: false, fauxItalic: false,
  };
}

function textObject(doc, live) {
  const { app } = doc;
  const update = (changes) => doc.change("Edit Type Layer", () => {
    Object.assign(live().text, changes);
    typeset(doc, live());
  });
  const setting = (key, rule) => ({ get: () => live().text[key], rule, set: (value) => update({ [key]: value }) });
  return app.handle("TextItem", {}, {
    contents: setting("contents", r.string),
    isPointText: { get: () => true },
    isParagraphText: { get: () => false },
    textClickPoint: { get: () => ({ x: live().text.x, y: live().text.y }), rule: position, set: update },
    characterStyle: {
      value: doc.audit.object("CharacterStyle", {
        font: setting("font", r.string),
        size: setting("size", points(doc, 0.01, 1296)),
        leading: setting("leading", points(doc, 0, 4999.99)),
        tracking: setting("tracking", r.number(-1000, 1000)),
        fauxBold: setting("fauxBold", r.boolean),
        fauxItalic: setting("fauxItalic", r.boolean),
        useAutoLeading: {
          get: () => live().text.leading === null,
          rule: r.boolean,
          set: (auto) => update({ leading: auto ? null : live().text.leading ?? live().text.size * 1.2 }),
        },
        color: { get: () => colorObject(app, [...live().text.color]), rule: app.is("SolidColor"), set: (color) => update({ color: rgbOf(app, color) }) },
      }),
    },
    paragraphStyle: { value: doc.audit.object("ParagraphStyle", { justification: setting("justification", constant("Justification")) }) },
  });
}

module.exports = { colorObject, rgbOf, typeset, textOptions, newText, textObject };
