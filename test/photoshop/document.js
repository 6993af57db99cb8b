// A document's state and its history. Layers are listed top first.
"use strict";

const { missing } = require("./audit");
const { composite } = require("./composite");
const { Raster, rect, blank } = require("./raster");

const historyLimit = 50;

/** Copies a state. Rasters never change, so they are shared. */
function copy(value) {
  if (typeof value !== "object" || value === null || value instanceof Raster) return value;
  return Array.isArray(value) ? value.map(copy) : Object.fromEntries(Object.entries(value).map(([key, v]) => [key, copy(v)]));
}

const flatList = (layers) => layers.flatMap((layer) => [layer, ...flatList(layer.children ?? [])]);
const workingProfile = (gray) => (gray ? "Dot Gain 20%" : "sRGB IEC61966-2.1");

class Document {
  path = "";
  snapshots = [];
  steps = [];
  suspension = null;
  /** Whether painting goes to the active layer's mask. */
  onMask = false;

  constructor(app, name, state) {
    Object.assign(this, { app, audit: app.audit, id: app.newID(), name });
    this.state = {
      resolution: 72, gray: false, depth: 8, profile: workingProfile(state.gray), layers: [], active: [], selection: null, channels: [],
      ...copy(state),
    };
    this.lastLayerID = Math.max(1, ...this.allLayers.map((layer) => layer.id));
  }

  /** Starts the history, as Photoshop does, with a snapshot and a state. */
  begin(step) {
    this.snapshot(this.name);
    this.#record(step);
    this.savedAt = this.current;
  }

  get canvas() {
    return rect(0, 0, this.state.width, this.state.height);
  }

  get allLayers() {
    return flatList(this.state.layers);
  }

  get history() {
    return [...this.snapshots, ...this.steps];
  }

  get saved() {
    return this.savedAt === this.current && !this.suspension?.changed;
  }

  /** Whether a visible background leaves the composite without alpha. */
  get opaque() {
    return this.state.layers.some((layer) => layer.background && layer.visible);
  }

  /** The selected layers, top first. */
  get activeLayers() {
    return this.allLayers.filter((layer) => this.state.active.includes(layer.id));
  }

  get activeLayer() {
    const [layer] = this.activeLayers;
    if (!layer) throw missing("aktuelle Ebene");
    return layer;
  }

  layer(id, state = this.state) {
    const layer = flatList(state.layers).find((candidate) => candidate.id === id);
    if (!layer) throw missing(`Ebene ${id}`);
    return layer;
  }

  parentOf(layer) {
    return this.allLayers.find((group) => group.children?.includes(layer));
  }

  siblingsOf(layer) {
    return this.parentOf(layer)?.children ?? this.state.layers;
  }

  /** Makes a layer that is not yet in the stack. Opacity and fill run to 255, as Photoshop keeps them. */
  newLayer(properties) {
    const id = ++this.lastLayerID;
    return {
      name: `Layer ${id - 1}`, kind: "pixel", visible: true, opacity: 255, fill: 255, blend: "normal", clipped: false,
      background: false, pixels: blank, mask: null, maskEnabled: true, ...properties, id,
    };
  }

  select(...layers) {
    this.state.active = layers.map((layer) => layer.id);
    this.onMask = false;
  }

  /** Makes a mask the selection. One that selects nothing is no selection. */
  selectPixels(mask) {
    const trimmed = mask?.rounded(8);
    const bounds = trimmed?.content();
    this.state.selection = bounds && bounds.right > bounds.left ? trimmed.within(bounds) : null;
  }

  render(layers = this.state.layers, bounds = this.canvas) {
    return composite(this.audit, layers, bounds).rounded(this.state.depth);
  }

  /** Runs an edit as one history step, or as part of the suspended one. An edit that fails leaves no trace. */
  change(name, edit) {
    this.app.mayChange(name);
    this.app.document(this.id);
    const before = copy(this.state);
    let result;
    try {
      result = edit(this.state);
    } catch (error) {
      this.state = before;
      throw error;
    }
    if (this.suspension) this.suspension.changed = true;
    else this.#record(name);
    return result;
  }

  suspend(name) {
    if (this.suspension) throw this.audit.violation(`the history of document ${this.id} is already suspended`);
    this.suspension = { name, id: this.app.newID(), before: copy(this.state), changed: false };
    return this.suspension.id;
  }

  resume(commit, finalName) {
    const { name, before, changed } = this.suspension;
    this.suspension = null;
    if (!commit) this.state = before;
    else if (changed) this.#record(finalName ?? name);
  }

  snapshot(name) {
    if (this.suspension) this.audit.assume("a snapshot can be made while history is suspended");
    this.snapshots.push({ id: this.app.newID(), name, snapshot: true, state: copy(this.state) });
  }

  historyState(id) {
    const entry = this.history.find((candidate) => candidate.id === id);
    if (!entry) throw missing(`Protokollobjekt ${id}`);
    return entry;
  }

  /** Moves to a history state. The list keeps its length until the next change. */
  travel(entry) {
    this.app.mayChange("selecting a history state");
    this.state = copy(entry.state);
    if (this.suspension) {
      this.audit.assume("selecting a history state while history is suspended becomes part of the suspended step");
      this.suspension.changed = true;
    } else {
      this.current = entry;
    }
  }

  // A change drops the steps after the current one, and all of them if a snapshot is current.
  #record(name) {
    const entry = { id: this.app.newID(), name, snapshot: false, state: copy(this.state) };
    this.steps = [...this.steps.slice(0, this.steps.indexOf(this.current) + 1), entry].slice(-historyLimit);
    this.current = entry;
  }
}

module.exports = { Document, copy, flatList, workingProfile };
