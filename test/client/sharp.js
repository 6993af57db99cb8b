// The benchmarks' peer, which also makes their photos and judges their results. Each line of its input is a JSON list
// of a job's name and arguments, and is answered by a line of JSON.
import { Buffer } from "node:buffer";
import { readdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import process from "node:process";
import { createInterface } from "node:readline";

import sharp from "sharp";

const cores = availableParallelism();
// The cache would answer a repeated job without doing it. With glibc, sharp uses one thread unless it is told otherwise.
sharp.cache(false);
sharp.concurrency(cores);

// A picture is a file's path, or pixels in memory.
const read = (picture) => (picture.data ? sharp(picture.data, { raw: picture.info }) : sharp(picture));
const pixels = (image) => image.raw().toBuffer({ resolveWithObject: true });

// These give files of about the size and quality of Easel's, by the quickest way.
const jpeg = (quality) => ({ quality, chromaSubsampling: "4:2:0", optimiseCoding: false });
const formats = { jpg: ["jpeg", jpeg(90)], png: ["png", { adaptiveFiltering: true, compressionLevel: 2 }], tif: ["tiff", { compression: "deflate" }], webp: ["webp", { quality: 90 }] };
const write = (image, path) => image.toFormat(...formats[path.split(".").pop()]).toFile(path);

// Levels from 10 to 245. libvips truncates, so a half is added.
const gain = 255 / 235;
const tone = (image) => image.linear(gain, 0.5 - 10 * gain);

// Easel maps edge to edge on both axes, so sharp is told to do the same.
const aspect = 3 / 2;

const edits = {
  none: (image) => image,
  tone,
  resize: (image, width) => image.resize(width, Math.round(width / aspect), { fit: "fill", withoutEnlargement: true }),
  develop: (image, width) => tone(edits.resize(image, width)),
  exactResize: (image, width) => edits.resize(image.pipelineColourspace("rgb16"), width),
  crop: (image, region) => image.extract(region),
  rotate: (image, degrees) => image.rotate(degrees, { background: "#0000" }),
  blur: (image, sigma) => image.blur(sigma),
  exactBlur: (image, sigma) => image.blur({ sigma, precision: "float", minAmplitude: 0.001 }),
};

function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

// cutting is a random part of one of the photos, at another scale and perhaps mirrored.
async function cutting(folder, side, random) {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".jpg")).sort();
  const image = sharp(`${folder}/${names[Math.floor(random() * names.length)]}`);
  const { width, height } = await image.metadata();
  const part = Math.round(Math.min(width, height) * (0.6 + 0.4 * random()));
  const [left, top] = [width, height].map((length) => Math.floor((length - part) * random()));
  return image.extract({ left, top, width: part, height: part }).resize(side, side).flop(random() < 0.5).flip(random() < 0.25);
}

// addGrain imitates a sensor, whose noise grows with the root of the light and is mostly in the brightness.
function addGrain(data, random) {
  const bell = Float32Array.from({ length: 1 << 16 }, () => 2 * (random() + random() + random() - 1.5));
  const strength = Float32Array.from({ length: 256 }, (_, level) => 1.5 + Math.sqrt(level) / 6);
  const samples = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
  for (let i = 0, state = 1; i < samples.length; i += 3) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    const [shared, tint] = [bell[state >>> 16] * strength[samples[i + 1]], bell[state & 0xffff]];
    samples[i] += shared + tint;
    samples[i + 1] += shared;
    samples[i + 2] += shared - tint;
  }
}

let document, result;

// A process that does one job has a file in libvips's own format for its document, and must store its result.
async function keep(image) {
  result = await (document.data ? pixels(image) : image.toFile("out/result.v"));
}

const jobs = {
  // The cells have an odd size, so that their edges do not fall on JPEG's blocks.
  async photo(folder, path, width, height, seed) {
    const [side, random, data] = [1237, seeded(seed), Buffer.alloc(3 * width * height)];
    for (let top = 0; top < height; top += side) {
      for (let left = 0; left < width; left += side) {
        const cell = await (await cutting(folder, side, random)).raw().toBuffer();
        for (let y = 0; y < Math.min(side, height - top); y++) {
          cell.copy(data, 3 * ((top + y) * width + left), 3 * side * y, 3 * (side * y + Math.min(side, width - left)));
        }
      }
    }
    addGrain(data, random);
    await read({ data, info: { width, height, channels: 3 } }).jpeg(jpeg(92)).toFile(path);
  },
  async sticker(folder, path, side) {
    const disc = Buffer.from(`<svg width="${side}" height="${side}"><circle cx="50%" cy="50%" r="50%"/></svg>`);
    await (await cutting(folder, side, seeded(side))).composite([{ input: disc, blend: "dest-in" }]).toFile(path);
  },
  async open(path) {
    document = await pixels(read(path));
  },
  decode: (path) => keep(read(path)),
  async store(path) {
    await read(document).toFile(path);
  },
  attach(path) {
    document = path;
  },
  edit: (name, argument) => keep(edits[name](read(document), argument)),
  export: (path, name = "none", argument) => write(edits[name](read(document), argument), path),
  statistics: () => read(document).stats(),
  async preview(path, name) {
    result = await edits[name](read(path || document), 1024).jpeg(jpeg(85)).toBuffer();
    return { size: result.length };
  },
  develop: (from, to) => write(edits.develop(read(from), 2048), to),
  async developAll(folder, count, threads, atOnce) {
    const names = (await readdir(folder)).slice(0, count).values();
    sharp.concurrency(threads);
    await Promise.all(Array.from({ length: atOnce }, async () => {
      for (const name of names) await jobs.develop(`${folder}/${name}`, `out/${name}`);
    }));
    sharp.concurrency(cores);
  },
  // judge compares a file, or else the last result, with an edit of the open document that takes no short cut.
  async judge(path, name, argument) {
    const [got, want] = await Promise.all([pixels(read(path || result).removeAlpha()), pixels(edits[name](read(document), argument))]);
    if (got.data.length !== want.data.length) throw new Error(`got ${JSON.stringify(got.info)}, want ${JSON.stringify(want.info)}`);
    let sum = 0;
    for (let i = 0; i < got.data.length; i++) sum += (got.data[i] - want.data[i]) ** 2;
    return { squaredError: sum / got.data.length };
  },
  version: () => ({ name: `sharp ${sharp.versions.sharp} (libvips ${sharp.versions.vips})` }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...args] = JSON.parse(line);
  process.stdout.write(`${JSON.stringify((await jobs[name](...args)) ?? {})}\n`);
}
