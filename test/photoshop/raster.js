// Pixels and rectangles. A raster never changes, so history states share them.
"use strict";

const rect = (left, top, right, bottom) => ({ left, top, right, bottom });
const nowhere = rect(0, 0, 0, 0);
const isEmpty = (r) => r.right <= r.left || r.bottom <= r.top;
const contains = (r, x, y) => x >= r.left && x < r.right && y >= r.top && y < r.bottom;
const clamp = (v, low = 0, high = 1) => Math.min(Math.max(v, low), high);

function intersect(a, b) {
  const r = rect(Math.max(a.left, b.left), Math.max(a.top, b.top), Math.min(a.right, b.right), Math.min(a.bottom, b.bottom));
  return isEmpty(r) ? nowhere : r;
}

function union(a, b) {
  if (isEmpty(a) || isEmpty(b)) return isEmpty(a) ? b : a;
  return rect(Math.min(a.left, b.left), Math.min(a.top, b.top), Math.max(a.right, b.right), Math.max(a.bottom, b.bottom));
}

/** Samples from 0 to 1: four for a pixel (grey repeats itself, and alpha is straight) or one for a mask. */
class Raster {
  /** `outside` is the value of every sample beyond the bounds, and `paint(x, y)` returns a pixel's samples. */
  constructor(bounds, samples, paint, outside = 0) {
    this.bounds = isEmpty(bounds) ? nowhere : bounds;
    this.width = this.bounds.right - this.bounds.left;
    this.height = this.bounds.bottom - this.bounds.top;
    this.samples = samples;
    this.outside = outside;
    this.data = new Float32Array(this.width * this.height * samples);
    for (let y = this.bounds.top, i = 0; paint && y < this.bounds.bottom; y++) {
      for (let x = this.bounds.left; x < this.bounds.right; x++) {
        const pixel = paint(x, y);
        for (let c = 0; c < samples; c++) this.data[i++] = pixel[c];
      }
    }
  }

  at(x, y) {
    if (!contains(this.bounds, x, y)) return [this.outside, this.outside, this.outside, this.outside];
    const { data, samples } = this;
    const i = ((y - this.bounds.top) * this.width + x - this.bounds.left) * samples;
    return samples === 1 ? [data[i]] : [data[i], data[i + 1], data[i + 2], data[i + 3]];
  }

  /** A mask's value, or a pixel's alpha. */
  cover(x, y) {
    return this.at(x, y)[this.samples - 1];
  }

  map(change, bounds = this.bounds) {
    return new Raster(bounds, this.samples, (x, y) => change(this.at(x, y), x, y), this.outside);
  }

  within(bounds) {
    const same = ["left", "top", "right", "bottom"].every((side) => bounds[side] === this.bounds[side]);
    return same ? this : this.map((pixel) => pixel, bounds);
  }

  /** Rounds to what a document of the depth can hold. Sixteen bits run from 0 to 32768. */
  rounded(depth) {
    const top = depth === 8 ? 255 : 32768;
    const made = new Raster(this.bounds, this.samples, null, this.outside);
    for (let i = 0; i < this.data.length; i++) made.data[i] = Math.round(clamp(this.data[i]) * top) / top;
    return made;
  }

  /** The bounds of whatever is not transparent. */
  content() {
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (let y = this.bounds.top, i = this.samples - 1; y < this.bounds.bottom; y++) {
      for (let x = this.bounds.left; x < this.bounds.right; x++, i += this.samples) {
        if (this.data[i] > 0) {
          left = Math.min(left, x);
          top = Math.min(top, y);
          right = Math.max(right, x + 1);
          bottom = y + 1;
        }
      }
    }
    return left === Infinity ? nowhere : rect(left, top, right, bottom);
  }

  /** Takes the nearest pixel, which is exact for whole moves, quarter turns and flips. */
  transformed(matrix) {
    const [a, b, c, d, e, f] = matrix;
    const det = a * d - b * c;
    return new Raster(isEmpty(this.bounds) ? nowhere : extent(matrix, this.bounds), this.samples, (x, y) => {
      const [dx, dy] = [x + 0.5 - e, y + 0.5 - f];
      return this.at(Math.floor((d * dx - c * dy) / det), Math.floor((a * dy - b * dx) / det));
    }, this.outside);
  }

  /** Averages the pixels that each new one covers, and puts the result at the origin. */
  scaled(width, height) {
    const span = (i, count, start, length) =>
      [start + Math.floor(i * length / count), start + Math.ceil((i + 1) * length / count)];
    return new Raster(rect(0, 0, width, height), this.samples, (column, row) => {
      const [left, right] = span(column, width, this.bounds.left, this.width);
      const [top, bottom] = span(row, height, this.bounds.top, this.height);
      const sum = [0, 0, 0, 0];
      for (let y = top; y < bottom; y++) {
        for (let x = left; x < right; x++) {
          const pixel = this.at(x, y);
          const weight = this.samples === 1 ? 1 : pixel[3];
          for (let c = 0; c < Math.min(this.samples, 3); c++) sum[c] += pixel[c] * weight;
          sum[3] += weight;
        }
      }
      return sum.map((v, c) => v / (c === 3 ? (right - left) * (bottom - top) : sum[3] || 1));
    });
  }
}

/** A matrix [a, b, c, d, e, f] takes (x, y) to (ax + cy + e, bx + dy + f). */
const project = ([a, b, c, d, e, f], x, y) => [a * x + c * y + e, b * x + d * y + f];
const shift = (x, y) => [1, 0, 0, 1, x, y];
const around = ([a, b, c, d], x, y) => [a, b, c, d, x - a * x - c * y, y - b * x - d * y];
const isExact = (matrix) => matrix.every(Number.isInteger) && matrix.slice(0, 4).reduce((sum, v) => sum + Math.abs(v), 0) === 2;

/** The matrix of a clockwise turn, in whole numbers for quarter turns. */
function turn(degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f(degrees * Math.PI / 180)).map((v) => (degrees % 90 ? v : Math.round(v)));
  return [cos, sin, -sin, cos, 0, 0];
}

function extent(matrix, r) {
  const corners = [r.left, r.right].flatMap((x) => [r.top, r.bottom].map((y) => project(matrix, x, y)));
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [low, high] = [(v) => Math.floor(Math.min(...v) + 1e-6) + 0, (v) => Math.ceil(Math.max(...v) - 1e-6) + 0];
  return rect(low(xs), low(ys), high(xs), high(ys));
}

/** The point of a rectangle that an AnchorPosition names. */
function anchorOf(r, anchor = "middle-center") {
  const [row, column] = anchor.split("-");
  return [r[column] ?? (r.left + r.right) / 2, r[row] ?? (r.top + r.bottom) / 2];
}

const blank = new Raster(nowhere, 4);
const solid = (bounds, pixel) => new Raster(bounds, pixel.length, () => pixel);
const uniformMask = (value) => new Raster(nowhere, 1, null, value);

/** Reads interleaved samples, one to four a pixel, that run up to `top`. */
function unpack(values, { left = 0, top = 0, width, height, components }, full) {
  return new Raster(rect(left, top, left + width, top + height), 4, (x, y) => {
    const i = ((y - top) * width + x - left) * components;
    const step = components < 3 ? 0 : 1;
    return [values[i] / full, values[i + step] / full, values[i + 2 * step] / full, components % 2 ? 1 : values[i + components - 1] / full];
  });
}

/** The reverse of unpack. */
function pack(raster, components, full) {
  const picks = [[0], [0, 3], [0, 1, 2], [0, 1, 2, 3]][components - 1];
  const values = new (full === 255 ? Uint8Array : Uint16Array)(raster.width * raster.height * components);
  for (let i = 0, from = 0; i < values.length; from += raster.samples) {
    for (const pick of picks) values[i++] = Math.round(clamp(raster.data[from + pick]) * full);
  }
  return values;
}

module.exports = {
  Raster, rect, nowhere, isEmpty, contains, clamp, intersect, union, project, shift, around, isExact, turn, extent, anchorOf,
  blank, solid, uniformMask, unpack, pack,
};
