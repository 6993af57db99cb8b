// Reads the pixel layers, groups and masks of an RGB or grey PSD or PSB, by Adobe's file format specification.
"use strict";

const zlib = require("node:zlib");
const { samplesOf } = require("./png");
const { blendKeys } = require("./psd");
const { Raster, rect } = require("./raster");

// Blocks that make a layer more than its pixels.
const live = "TySh SoLd PlLd lfx2 vmsk vsms SoCo GdFl PtFl levl curv brit blnc hue2 selc thrs nvrt post mixr grdm phfl expA vibA blwh clrL".split(" ");

class Cursor {
  at = 0;

  constructor(data, large) {
    Object.assign(this, { data, large });
  }

  get left() {
    return this.data.length - this.at;
  }

  bytes(count) {
    this.at += count;
    return this.data.subarray(this.at - count, this.at);
  }

  int(size) {
    return this.bytes(size).readIntBE(0, size);
  }

  /** A length, which a PSB sometimes makes twice as wide. */
  length(widens) {
    if (widens && this.large) this.at += 4;
    return this.int(4);
  }

  section(widens) {
    return new Cursor(this.bytes(this.length(widens)), this.large);
  }

  text(count) {
    return this.bytes(count).toString("latin1");
  }

  pascal(multiple) {
    const [count] = this.bytes(1);
    return this.text(count + (-(count + 1) & (multiple - 1))).slice(0, count);
  }

  box() {
    const [top, left, bottom, right] = [4, 4, 4, 4].map((size) => this.int(size));
    return rect(left, top, right, bottom);
  }

  /** The tagged blocks that remain, by key. */
  blocks() {
    const found = {};
    while (this.left >= 12) {
      this.at = this.data.indexOf("8B", this.at) + 4;
      const key = this.text(4);
      found[key] = this.section(["Lr16", "LMsk", "Mt16", "Mtrn", "FMsk", "lnk2", "FEid"].includes(key));
    }
    return found;
  }
}

function unpackBits(data, size) {
  const out = Buffer.alloc(size);
  for (let from = 0, to = 0; to < size;) {
    const n = data.readInt8(from++);
    if (n >= 0) to += data.copy(out, to, from, from += n + 1);
    else if (n > -128) out.fill(data[from++], to, to += 1 - n);
  }
  return out;
}

function plane(cursor, width, rows, depth) {
  const how = cursor.int(2);
  const size = width * rows * depth / 8;
  if (how === 0 || size === 0) return samplesOf(cursor.bytes(size), depth);
  if (how === 1) return samplesOf(unpackBits(cursor.data.subarray(cursor.at + rows * (cursor.large ? 4 : 2)), size), depth);
  const samples = samplesOf(zlib.inflateSync(cursor.bytes(cursor.left)), depth);
  for (let i = 0; how === 3 && i < samples.length; i++) if (i % width) samples[i] += samples[i - 1];
  return samples;
}

function rasterOf(bounds, planes, depth, outside) {
  const index = (x, y) => (y - bounds.top) * (bounds.right - bounds.left) + x - bounds.left;
  return new Raster(bounds, planes.length, (x, y) => planes.map((p) => (p ? p[index(x, y)] / (2 ** depth - 1) : 1)), outside).rounded(depth);
}

function readRecord(info, audit) {
  const bounds = info.box();
  const channels = Array.from({ length: info.int(2) }, () => [info.int(2), info.length(true)]);
  const key = info.text(8).slice(4);
  const [opacity, clipped, flags] = info.bytes(4);
  const extra = info.section();
  const masking = extra.section();
  const mask = masking.left && { bounds: masking.box(), outside: masking.bytes(1)[0] / 255, enabled: !(masking.int(1) & 2) };
  extra.section();
  const name = extra.pascal(4);
  const blocks = extra.blocks();
  for (const block of live.filter((candidate) => blocks[candidate])) audit.notRendered("decoding", { layer: name, block });
  const divider = blocks.lsct?.int(4);
  const blend = blocks.lsct?.left ? blocks.lsct.text(8).slice(4) : key;
  const layer = {
    name: blocks.luni ? Buffer.from(blocks.luni.bytes(2 * blocks.luni.int(4))).swap16().toString("utf16le") : name,
    kind: divider ? "group" : "pixel", visible: !(flags & 2), opacity, fill: blocks.iOpa?.data[0] ?? 255, clipped: clipped === 1,
    blend: Object.keys(blendKeys).find((mode) => blendKeys[mode] === blend), maskEnabled: !mask || mask.enabled,
  };
  return { bounds, channels, mask, divider, layer };
}

function readLayers(info, { depth, gray }, audit) {
  const records = Array.from({ length: Math.abs(info.int(2)) }, () => readRecord(info, audit));
  const open = [[]];
  records.forEach(({ bounds, channels, mask, divider, layer }, i) => {
    const planes = {};
    for (const [id, length] of channels) {
      const data = new Cursor(info.bytes(length), info.large);
      const { left, top, right, bottom } = id === -2 ? mask.bounds : bounds;
      if (id >= -2) planes[id] = plane(data, right - left, bottom - top, depth);
    }
    if (divider === 3) {
      open.push([]);
      return;
    }
    const children = divider ? open.pop() : undefined;
    open.at(-1).unshift({
      ...layer, id: i + 2, children, background: i === 0 && !divider && !planes[-1],
      pixels: rasterOf(bounds, (gray ? [0, 0, 0, -1] : [0, 1, 2, -1]).map((id) => planes[id]), depth),
      mask: planes[-2] ? rasterOf(mask.bounds, [planes[-2]], depth, mask.outside) : null,
    });
  });
  return open[0];
}

/** Returns null if the data is no PSD that this can read. A file without layers gives its flat picture. */
function readPSD(data, audit) {
  if (data.toString("latin1", 0, 4) !== "8BPS") return null;
  const file = new Cursor(data.subarray(12), data[5] === 2);
  const [count, height, width, depth, mode] = [2, 4, 4, 2, 2].map((size) => file.int(size));
  if (![8, 16].includes(depth) || ![1, 3].includes(mode)) return null;
  file.section();
  const resources = {};
  for (const list = file.section(); list.left >= 12; list.at += list.at % 2) {
    const id = list.bytes(6).readUInt16BE(4);
    list.pascal(2);
    resources[id] = list.section();
  }
  const state = { width, height, depth, gray: mode === 1, resolution: resources[1005] ? resources[1005].int(4) / 65536 : 72 };
  const icc = resources[1039]?.data;
  const body = file.section(true);
  let info = body.left ? body.section(true) : body;
  if (!info.left && body.left) {
    body.section();
    info = body.blocks().Lr16 ?? info;
  }
  const layers = info.left ? readLayers(info, state, audit) : [];
  if (layers.length) return { state: { ...state, layers, active: [layers[0].id] }, icc };
  const all = plane(file, width, height * count, depth);
  const planes = (state.gray ? [0, 0, 0] : [0, 1, 2]).map((c) => all.subarray(c * width * height));
  return { state, icc, opaque: true, pixels: rasterOf(rect(0, 0, width, height), [...planes, null], depth) };
}

module.exports = { readPSD };
