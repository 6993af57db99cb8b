// Selections and channels: their shapes, and the DOM's objects for them.
"use strict";

const { missing, unavailable } = require("./audit");
const { Raster, rect, contains, clamp } = require("./raster");
const r = require("./rules");

const rectangle = (doc, bounds) => new Raster(doc.canvas, 1, (x, y) => [Number(contains(bounds, x + 0.5, y + 0.5))]);

/** Stands in for feathering, which spreads about two and a half times its radius, by blurring rows and then columns. */
function feathered(doc, mask, radius) {
  doc.audit.notRendered("feathering", { radius });
  const reach = Math.ceil(radius * 2.5);
  const offsets = Array.from({ length: 2 * reach + 1 }, (_, i) => i - reach);
  const weights = offsets.map((d) => Math.exp(-d * d / (2 * radius * radius)));
  const total = weights.reduce((a, b) => a + b);
  const mean = (at) => [offsets.reduce((sum, d, i) => sum + at(d) * weights[i], 0) / total];
  const { width, height } = doc.state;
  const rows = new Raster(doc.canvas, 1, (x, y) => mean((d) => mask.cover(clamp(x + d, 0, width - 1), y)));
  return new Raster(doc.canvas, 1, (x, y) => mean((d) => rows.cover(x, clamp(y + d, 0, height - 1))));
}

function selected(doc) {
  if (!doc.state.selection) throw unavailable("Auswahl");
  return doc.state.selection;
}

function saveSelection(doc, name = `Alpha ${doc.state.channels.length + 1}`) {
  doc.state.channels.push({ id: doc.app.newID(), name, mask: selected(doc).within(doc.canvas) });
}

const boundsObject = ({ left, top, right, bottom }) => ({ left, top, right, bottom, width: right - left, height: bottom - top });
const componentsOf = (doc) => (doc.state.gray ? ["Grau"] : ["Rot", "Grün", "Blau"]).map((name) => ({ name }));

function channelObject(doc, { id, name }) {
  if (!id) return doc.app.handle("ComponentChannel", {}, { name: { get: () => name }, kind: { get: () => "component" } });
  const live = () => {
    const channel = doc.state.channels.find((candidate) => candidate.id === id);
    if (!channel) throw missing("Kanal");
    return channel;
  };
  return doc.app.handle("AlphaChannel", { live }, {
    name: { get: () => live().name, rule: r.string, set: (value) => doc.change("Rename Channel", () => { live().name = value; }) },
    kind: { get: () => "maskedAreas" },
    remove: { takes: [], later: () => doc.change("Delete Channel", (state) => void state.channels.splice(state.channels.indexOf(live()), 1)) },
  });
}

function channelsObject(doc) {
  return doc.audit.collection("Channels", () => [...componentsOf(doc), ...doc.state.channels], (channel) => channelObject(doc, channel));
}

function selectionObject(doc) {
  const { app } = doc;
  const edit = (name, takes, make) => ({ takes, later: (...args) => doc.change(name, () => doc.selectPixels(make(...args))) });
  return app.handle("Selection", {}, {
    bounds: { get: () => doc.state.selection && boundsObject(doc.state.selection.bounds) },
    deselect: edit("Deselect", [], () => null),
    selectRectangle: edit("Rectangular Marquee", [r.shape(r.sides(r.number()))], (bounds) => rectangle(doc, bounds)),
    feather: edit("Feather", [r.number(0.1, 1000)], (radius) => feathered(doc, selected(doc), radius)),
    load: edit("Load Selection", [app.is("AlphaChannel")], (from) => app.handles.get(from).live().mask),
    save: { takes: [r.optional(r.string)], later: (name) => doc.change("Save Selection", () => saveSelection(doc, name)) },
  });
}

/** Stands in for a selection that Photoshop finds by looking at the picture: a part of the canvas, in fractions. */
function found(doc, what, settings, [left, top, right, bottom]) {
  const { width, height } = doc.state;
  doc.audit.notRendered(what, settings);
  doc.selectPixels(rectangle(doc, rect(left * width, top * height, right * width, bottom * height)));
}

module.exports = { selected, found, boundsObject, componentsOf, channelObject, channelsObject, selectionObject };
