// Checks the double itself: node --test test/photoshop
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { Double } = require("./double");

const px = (_value) => ({ _unit: "pixelsUnit", _value });
const makeAdjustment = (type) => ({ _obj: "make", _target: [{ _ref: "adjustmentLayer" }], using: { _obj: "adjustmentLayer", type } });
const makeMask = (_value) =>
  ({ _obj: "make", new: { _class: "channel" }, at: { _ref: "channel", _enum: "channel", _value: "mask" }, using: { _enum: "userMaskEnabled", _value } });
const keepAll = { alphaChannels: true, annotations: true, layers: true, spotColor: true };
const leftHalf = { left: 0, top: 0, right: 2, bottom: 2 };

/** Returns a double with a grey-coloured document of 4 by 2 pixels, and shorthands. */
function setUp(t, { minVersion = "26.9", depth = 8 } = {}) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "double-test-"));
  t.after(() => fs.rmSync(home, { recursive: true }));
  const double = new Double({ main: "index.html", host: { minVersion } }, home);
  double.app.create({ width: 4, height: 2, depth, color: [0.4, 0.4, 0.4, 1] });
  const { app, action, core, imaging } = double.photoshop;
  const doc = app.activeDocument;
  const read = async (options = {}, dataOptions = {}) => {
    const { imageData, sourceBounds } = await imaging.getPixels(options);
    const samples = [...await imageData.getData(dataOptions)];
    imageData.dispose();
    return { samples, sourceBounds, reds: samples.filter((_, i) => i % imageData.components === 0).slice(0, imageData.width) };
  };
  const patch = async (pixel, left, options) => {
    const layer = await doc.createPixelLayer(options);
    const imageData = await imaging.createImageDataFromBuffer(Uint8Array.from(pixel), { width: 1, height: 1, components: 4, colorSpace: "RGB" });
    await imaging.putPixels({ layerID: layer.id, imageData, targetBounds: { left, top: 0 } });
    imageData.dispose();
    return layer;
  };
  const modal = (run) => core.executeAsModal(run, { commandName: "Test" });
  return { double, home, app, doc, core, imaging, read, patch, modal, play: (...descriptors) => action.batchPlay(descriptors) };
}

const misuses = {
  "an absent member": [({ doc }) => doc.histogram, /Document.histogram/],
  "an absent constant": [({ double }) => double.photoshop.constants.FlipAxis, /FlipAxis/],
  "iterating layers": [({ doc }) => [...doc.layers], /iterating/],
  "an unknown option": [({ doc }) => doc.createPixelLayer({ title: "x" }), /title is not a confirmed key/],
  "an unknown value": [({ doc }) => doc.createPixelLayer({ blendMode: "subtract" }), /blendMode must be/],
  "an unknown event": [({ play }) => play({ _obj: "liquify" }), /liquify/],
  "an unknown key": [({ play }) => play({ _obj: "highPass", radius: px(1), soft: true }), /soft/],
  "a wrong unit": [({ play }) => play({ _obj: "highPass", radius: { _unit: "percentUnit", _value: 1 } }), /pixelsUnit/],
  "a missing presetKind": [({ play }) => play(makeAdjustment({ _obj: "levels", adjustment: [] })), /presetKind/],
  "a whole exposure": [({ play }) => play({ _obj: "Adobe Camera Raw Filter", $Ex12: 1 }), /exposure/],
  "a path for a token": [({ play }) => play({
    _obj: "placeEvent", null: { _path: "/a.png", _kind: "local" }, freeTransformCenterState: { _enum: "quadCenterState", _value: "QCSAverage" },
  }), /session token/],
  "closing with a prompt": [({ doc }) => doc.close(), /dialog/],
  "a newer API": [({ doc }) => { doc.activeLayers = []; }, /needs Photoshop 26.9/],
  "a line feed": [({ doc }) => doc.createTextLayer({ contents: "a\nb" }), /CR/],
  "an undisposed image": [({ imaging }) => imaging.getPixels({}), /not disposed/],
};

for (const [name, [misuse, complaint]] of Object.entries(misuses)) {
  test(`${name} is a violation, even if it is swallowed`, async (t) => {
    const world = setUp(t, { minVersion: "25.10" });
    await world.modal(() => misuse(world)).catch(() => {});
    assert.match(world.double.violations().join("\n"), complaint);
  });
}

test("a change needs a modal scope", async (t) => {
  const { doc } = setUp(t);
  await assert.rejects(doc.createPixelLayer(), /outside executeAsModal/);
  assert.equal(doc.layers.length, 1);
});

test("a plug-in sees nothing of Node", (t) => {
  for (const use of ["Buffer", "process", "globalThis", "TextDecoder", "require('node:fs')"]) {
    const { double, home } = setUp(t);
    fs.writeFileSync(path.join(home, "index.html"), '<script src="main.js"></script>');
    fs.writeFileSync(path.join(home, "main.js"), `try { ${use}; } catch { Math.abs(undefined); }`);
    double.start(home);
    assert.equal(double.violations().length, 1, use);
  }
});

/** A test that runs in a modal scope, and must commit no violation. */
function behaviour(name, run, options) {
  test(name, async (t) => {
    const world = setUp(t, options);
    await world.modal((context) => run(world, context));
    assert.deepEqual(world.double.violations(), []);
  });
}

test("scopes nest but collide, and exceptions lose their class", async (t) => {
  const { core, modal } = setUp(t);
  const held = modal(() => modal(() => new Promise((resolve) => setTimeout(resolve, 50))));
  await assert.rejects(core.executeAsModal(() => {}, { commandName: "Other", timeOut: 0 }), { number: 9 });
  await held;
  await assert.rejects(modal(() => { throw Object.assign(new RangeError("own"), { code: "X" }); }),
    (error) => error.message === "own" && !(error instanceof RangeError) && !error.code);
});

test("suspended history commits on return, and rolls back on request or on a throw", async (t) => {
  const { doc, modal } = setUp(t);
  const attempt = (finish) => modal(async ({ hostControl }) => {
    const id = await hostControl.suspendHistory({ documentID: doc.id, name: "Two" });
    await doc.createPixelLayer();
    await doc.createPixelLayer();
    return finish(hostControl, id);
  });
  await attempt((host, id) => host.resumeHistory(id, false));
  await assert.rejects(attempt(() => { throw new Error("no"); }));
  assert.deepEqual([doc.layers.length, doc.historyStates.length], [1, 2]);
  await attempt(() => ({ error: "as a value" }));
  assert.deepEqual([doc.layers.length, doc.historyStates.length, doc.activeHistoryState.name], [3, 3, "Two"]);
  await modal(() => { doc.activeHistoryState = doc.historyStates[1]; });
  assert.deepEqual([doc.layers.length, doc.historyStates.length], [1, 3]);
});

behaviour("history holds fifty states, and a snapshot outlasts them", async ({ doc }) => {
  for (let i = 0; i < 60; i++) await doc.createPixelLayer();
  assert.equal(doc.historyStates.length, 51);
  doc.activeHistoryState = doc.historyStates[0];
  assert.equal(doc.layers.length, 1);
});

behaviour("batchPlay resolves with an error, and stops there", async ({ play }) => {
  const results = await play({ _obj: "mergeVisible", duplicate: true }, { _obj: "newPlacedLayer" });
  assert.deepEqual(results.map(({ _obj }) => _obj), ["error"]);
});

behaviour("opacity promotes a lone background, and is kept as a byte", ({ doc }) => {
  const background = doc.layers[0];
  assert.throws(() => { background.name = "Mine"; });
  background.opacity = 50;
  assert.throws(() => background.name);
  assert.equal(doc.layers[0].opacity.toFixed(3), "50.196");
});

behaviour("an adjustment layer uses up the selection", async ({ doc, play, read }) => {
  await doc.selection.selectRectangle(leftHalf);
  await play(makeAdjustment({ _obj: "invert" }));
  assert.equal(doc.selection.bounds, null);
  assert.deepEqual((await read()).reds, [153, 153, 102, 102]);
  assert.deepEqual((await read({ layerID: doc.layers[0].id })).reds, [255, 255, 255, 255]);
});

behaviour("a smart object has a new id, absorbs the mask and stacks filters", async ({ double, doc, play }) => {
  await doc.selection.selectRectangle(leftHalf);
  await play(makeMask("revealSelection"));
  const { id } = doc.layers[0];
  await play({ _obj: "newPlacedLayer" }, { _obj: "highPass", radius: px(1) }, { _obj: "highPass", radius: px(2) });
  assert.notEqual(doc.layers[0].id, id);
  assert.equal(doc.layers[0].bounds.right, 2);
  assert.equal(double.app.active.state.layers[0].filters.length, 2);
  assert.deepEqual(double.audit.unrendered.map(({ what }) => what), ["filter highPass", "filter highPass"]);
});

behaviour("layers blend, clip and group, and their bounds are trimmed", async ({ doc, patch, read }) => {
  const multiplied = await patch([128, 0, 0, 255], 1, { blendMode: "multiply" });
  const base = await patch([0, 0, 0, 255], 2);
  const clipped = await patch([255, 0, 0, 255], 3, { group: true });
  assert.deepEqual((await read()).reds, [102, 51, 0, 102]);
  await clipped.translate(-1, 0);
  await doc.createLayerGroup({ fromLayers: [base, clipped], opacity: 20 });
  assert.deepEqual((await read()).reds, [102, 51, 133, 102]);
  assert.deepEqual((await read({ layerID: multiplied.id, sourceBounds: leftHalf })).sourceBounds, { left: 1, top: 0, right: 2, bottom: 1 });
  await doc.rotate(90);
  assert.deepEqual([doc.width, doc.height, multiplied.bounds.left, multiplied.bounds.top], [2, 4, 1, 1]);
});

behaviour("an empty area cannot be read, and a deleted group leaves its contents", async ({ doc, patch, read }) => {
  const layer = await patch([255, 0, 0, 255], 3);
  await assert.rejects(read({ layerID: layer.id, sourceBounds: leftHalf }), /No pixels/);
  (await doc.createLayerGroup({ fromLayers: layer })).delete();
  assert.equal(doc.layers[0].id, layer.id);
});

behaviour("feathering spreads past its radius", async ({ doc }) => {
  await doc.selection.selectRectangle({ ...leftHalf, right: 1 });
  await doc.selection.feather(1);
  assert.equal(doc.selection.bounds.right, 4);
});

behaviour("samples can be planar", async ({ patch, read }) => {
  await patch([1, 2, 3, 255], 0);
  const { samples } = await read({ sourceBounds: { ...leftHalf, bottom: 1 } }, { chunky: false });
  assert.deepEqual(samples, [1, 102, 2, 102, 3, 102]);
});

behaviour("sixteen bits run to 32768, and cannot be read as eight", async ({ read }) => {
  assert.equal((await read()).samples[0], 13107);
  assert.equal((await read({}, { fullRange: true })).samples[0], 26214);
  await assert.rejects(read({ componentSize: 8 }), { number: -32005 });
}, { depth: 16 });

behaviour("an unknown font, a numeric depth and a copy's id fail silently", async ({ app, doc }) => {
  const layer = await doc.createTextLayer({ fontName: "Arial" });
  assert.equal(layer.textItem.characterStyle.font, "MyriadPro-Regular");
  doc.bitsPerChannel = 16;
  assert.equal(doc.bitsPerChannel, "bitDepth8");
  assert.equal((await doc.duplicate()).id, undefined);
  assert.equal((await app.createDocument({ width: 1, height: 1, depth: 16 })).bitsPerChannel, "bitDepth8");
});

behaviour("a fill goes through the selection to a new mask, and a crop can keep pixels", async ({ doc, patch, play, read }) => {
  await patch([255, 0, 0, 255], 1);
  await play(makeMask("hideAll"));
  assert.deepEqual((await read()).reds, [102, 102, 102, 102]);
  await doc.selection.selectRectangle(leftHalf);
  const results = await play(
    { _obj: "fill", using: { _enum: "fillContents", _value: "white" }, opacity: { _unit: "percentUnit", _value: 100 }, mode: { _enum: "blendMode", _value: "normal" } },
    { _obj: "crop", to: { _obj: "rectangle", left: px(1), top: px(0), right: px(3), bottom: px(2) }, angle: { _unit: "angleUnit", _value: 0 }, delete: false });
  assert.deepEqual(results, [{}, {}]);
  assert.deepEqual([(await read()).reds, doc.backgroundLayer, doc.layers[1].bounds.left], [[255, 102], null, -1]);
});

behaviour("a placed file centres on the selection, and inherits opacity", async ({ double, doc, play }) => {
  const files = double.uxp.storage.localFileSystem;
  const file = await (await files.getTemporaryFolder()).createFile("a.png");
  await doc.saveAs.png(file);
  await doc.createPixelLayer({ opacity: 20 });
  await doc.selection.selectRectangle(leftHalf);
  await play({
    _obj: "placeEvent", null: { _path: files.createSessionToken(file), _kind: "local" },
    freeTransformCenterState: { _enum: "quadCenterState", _value: "QCSAverage" },
  });
  assert.deepEqual([doc.layers[0].kind, doc.layers[0].bounds.left, doc.layers[0].opacity], ["smartObject", -1, 20]);
});

behaviour("another Photoshop reads the layers of a saved file", async ({ double, home, doc, patch, play }) => {
  await doc.createLayerGroup({ name: "Grün", fromLayers: await patch([255, 0, 0, 255], 1, { blendMode: "screen" }), opacity: 50 });
  await play(makeMask("revealAll"));
  const file = await (await double.uxp.storage.localFileSystem.getTemporaryFolder()).createFile("a.psb");
  await doc.saveAs.psb(file, keepAll, true);
  const { app } = new Double(double.manifest, home);
  const opened = app.asUser(() => app.formats.open(file.nativePath));
  assert.deepEqual(opened.allLayers.map(({ name }) => name), ["Grün", "Layer 2", "Background"]);
  assert.deepEqual(opened.render(), double.app.active.render());
}, { depth: 16 });

behaviour("files come back as they were saved, and open only once", async ({ double, app, doc, patch, read }) => {
  await patch([255, 0, 0, 255], 1);
  const folder = await double.uxp.storage.localFileSystem.getTemporaryFolder();
  for (const [format, layers, options] of [["png", 1, {}], ["psd", 2, keepAll]]) {
    const file = await folder.createFile(`a.${format}`);
    await doc.saveAs[format](file, options, true);
    const opened = await app.open(file);
    assert.deepEqual([opened.layers.length, (await read()).reds], [layers, [102, 255, 102, 102]]);
    assert.equal((await app.open(file)).id, opened.id);
  }
});
