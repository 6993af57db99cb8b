// Reads and writes PNG, without palettes or interlacing.
"use strict";

const zlib = require("node:zlib");
const { unpack, pack } = require("./raster");

const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
const componentsOfType = { 0: 1, 4: 2, 2: 3, 6: 4 };

function paeth(a, b, c) {
  const [pa, pb, pc] = [Math.abs(b - c), Math.abs(a - c), Math.abs(a + b - 2 * c)];
  if (pa <= pb && pa <= pc) return a;
  return pb <= pc ? b : c;
}

const predictors = [() => 0, (a) => a, (_, b) => b, (a, b) => (a + b) >> 1, paeth];

function unfilter(rows, height, stride, step) {
  const out = Buffer.alloc(height * stride);
  for (let y = 0, i = 0; y < height; y++) {
    const predict = predictors[rows[y * (stride + 1)]];
    for (let x = 0; x < stride; x++, i++) {
      const [left, up] = [x >= step, y > 0];
      out[i] = rows[i + y + 1] + predict(left ? out[i - step] : 0, up ? out[i - stride] : 0, left && up ? out[i - stride - step] : 0);
    }
  }
  return out;
}

/** Big-endian bytes as samples, and the reverse. */
const samplesOf = (data, depth) => (depth === 8 ? data : Uint16Array.from({ length: data.length / 2 }, (_, i) => data.readUInt16BE(2 * i)));
const bytesOf = (samples) => (samples.BYTES_PER_ELEMENT === 1 ? Buffer.from(samples) : Buffer.from(samples.slice().buffer).swap16());

/** Returns null if the data is no PNG that this can read. */
function readPNG(data) {
  if (!data.subarray(0, 8).equals(signature)) return null;
  const chunks = {};
  for (let at = 8; at < data.length; at += 12 + data.readUInt32BE(at)) {
    (chunks[data.toString("latin1", at + 4, at + 8)] ??= []).push(data.subarray(at + 8, at + 8 + data.readUInt32BE(at)));
  }
  const [header] = chunks.IHDR;
  const [width, height, depth, components] = [header.readUInt32BE(0), header.readUInt32BE(4), header[8], componentsOfType[header[9]]];
  if (!components || depth < 8 || header[12]) return null;
  const step = components * depth / 8;
  const samples = samplesOf(unfilter(zlib.inflateSync(Buffer.concat(chunks.IDAT)), height, width * step, step), depth);
  const [profile] = chunks.iCCP ?? [];
  return {
    state: {
      width, height, depth, gray: components < 3,
      resolution: chunks.pHYs?.[0][8] === 1 ? Math.round(chunks.pHYs[0].readUInt32BE(0) * 0.0254) : 72,
    },
    icc: profile && zlib.inflateSync(profile.subarray(profile.indexOf(0) + 2)),
    pixels: unpack(samples, { width, height, components }, 2 ** depth - 1),
    opaque: components % 2 === 1,
  };
}

const uint32 = (value) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);

function chunk(type, ...contents) {
  const body = Buffer.concat([Buffer.from(type), ...contents]);
  return Buffer.concat([uint32(body.length - 4), body, uint32(zlib.crc32(body))]);
}

function writePNG(pixels, { width, height, depth, gray }, opaque, icc) {
  const components = (gray ? 1 : 3) + Number(!opaque);
  const samples = bytesOf(pack(pixels, components, 2 ** depth - 1));
  const stride = samples.length / height;
  const rows = Array.from({ length: height }, (_, y) => [Buffer.alloc(1), samples.subarray(y * stride, (y + 1) * stride)]);
  return Buffer.concat([
    signature,
    chunk("IHDR", uint32(width), uint32(height), Buffer.from([depth, [0, 4, 2, 6][components - 1], 0, 0, 0])),
    ...(icc ? [chunk("iCCP", Buffer.from("ICC\0\0"), zlib.deflateSync(icc))] : []),
    chunk("IDAT", zlib.deflateSync(Buffer.concat(rows.flat()))),
    chunk("IEND"),
  ]);
}

module.exports = { readPNG, writePNG, samplesOf, bytesOf, uint32 };
