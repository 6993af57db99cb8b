// Writes a PSD or PSB, uncompressed, by Adobe's file format specification. Every layer that is no group is written
// as pixels: the double keeps the rest of the state beside the file.
"use strict";

const { onWhite } = require("./composite");
const { bytesOf, uint32 } = require("./png");
const { blank } = require("./raster");

const blendKeys = {
  passThrough: "pass", normal: "norm", dissolve: "diss", darken: "dark", multiply: "mul ", colorBurn: "idiv", linearBurn: "lbrn",
  darkerColor: "dkCl", lighten: "lite", screen: "scrn", colorDodge: "div ", linearDodge: "lddg", lighterColor: "lgCl", overlay: "over",
  softLight: "sLit", hardLight: "hLit", vividLight: "vLit", linearLight: "lLit", pinLight: "pLit", hardMix: "hMix", difference: "diff",
  exclusion: "smud", blendSubtraction: "fsub", blendDivide: "fdiv", hue: "hue ", saturation: "sat ", color: "colr", luminosity: "lum ",
};

const join = (...pieces) => Buffer.concat(pieces.flat(Infinity).map((piece) => (typeof piece === "number" ? Buffer.of(piece) : Buffer.from(piece))));
const uint16 = (value) => Buffer.from([value >> 8, value]);
const padded = (data, multiple) => join(data, Buffer.alloc(-data.length & (multiple - 1)));
const sized = (data) => join(uint32(data.length), data);
const box = ({ top, left, bottom, right }) => [top, left, bottom, right].map(uint32);
const tagged = (key, ...pieces) => join("8BIM", key, sized(padded(join(pieces), 4)));
const resource = (id, data) => join("8BIM", uint16(id), uint16(0), padded(sized(data), 2));

function writePSD(doc, large, icc) {
  const { width, height, depth, gray, resolution, layers } = doc.state;
  const length = (data) => join(large ? uint32(0) : [], uint32(data.length));
  const section = (data) => join(length(data), data);
  const colors = gray ? [0] : [0, 1, 2];
  const plane = (raster, c) => bytesOf((depth === 8 ? Uint8Array : Uint16Array).from(
    { length: raster.width * raster.height }, (_, i) => Math.round(raster.data[i * raster.samples + c] * (2 ** depth - 1))));

  function record(layer, divider) {
    const { pixels, mask } = layer;
    const channels = [
      ...(layer.background ? [] : [[-1, plane(pixels, 3)]]), ...colors.map((c) => [c, plane(pixels, c)]), ...(mask ? [[-2, plane(mask, 0)]] : []),
    ].map(([id, data]) => [id, join(uint16(0), data)]);
    const extra = join(
      sized(mask ? join(box(mask.bounds), mask.outside * 255, layer.maskEnabled ? 0 : 2, 0, 0) : join()), uint32(0), padded(join(0), 4),
      tagged("luni", uint32(layer.name.length), Buffer.from(layer.name, "utf16le").swap16()),
      tagged("iOpa", layer.fill),
      divider ? tagged("lsct", uint32(divider), "8BIM", blendKeys[layer.blend]) : []);
    return {
      head: join(box(pixels.bounds), uint16(channels.length), channels.map(([id, data]) => [uint16(id), length(data)]), "8BIM",
        blendKeys[layer.blend], layer.opacity, Number(layer.clipped), (layer.visible ? 8 : 10) + Number(layer.background), 0, sized(extra)),
      data: channels.map(([, data]) => data),
    };
  }

  const end = { name: "</Layer group>", pixels: blank, blend: "normal", opacity: 255, fill: 255, clipped: false, visible: true, background: false };
  const records = (siblings) => siblings.toReversed().flatMap((layer) =>
    (layer.children ? [record(end, 3), ...records(layer.children), record(layer, 1)] : [record(layer)]));
  const all = records(layers);
  // A negative count says that the merged picture has transparency.
  const info = padded(join(uint16(doc.opaque ? all.length : -all.length), all.map(({ head }) => head), all.map(({ data }) => data)), 4);
  const merged = doc.render();
  const matted = merged.map(onWhite);
  const planes = [...colors.map((c) => plane(matted, c)), ...(doc.opaque ? [] : [plane(merged, 3)])];
  const density = [uint32(Math.round(resolution * 65536)), uint16(1), uint16(1)];
  return join(
    "8BPS", uint16(large ? 2 : 1), Buffer.alloc(6), uint16(planes.length), uint32(height), uint32(width), uint16(depth), uint16(gray ? 1 : 3),
    uint32(0),
    sized(join(resource(1005, join(density, density)), icc ? resource(1039, icc) : [])),
    section(depth === 8 ? join(section(info), uint32(0)) : join(section(join()), uint32(0), "8BIMLr16", section(info))),
    uint16(0), planes);
}

module.exports = { writePSD, blendKeys };
