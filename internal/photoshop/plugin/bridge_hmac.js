// HMAC-SHA-256 (RFC 2104, FIPS 180-4), because UXP's crypto has only random numbers.

const blockBytes = 64;

/** @type {number[]} */
const primes = [];
for (let n = 2; primes.length < 64; n++) {
  if (primes.every((prime) => n % prime !== 0)) primes.push(n);
}

/** @param {number} root */
const fractionBits = (root) => ((root % 1) * 2 ** 32) | 0;
const initial = primes.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime)));
const constants = primes.map((prime) => fractionBits(Math.cbrt(prime)));

/** @type {(word: number, bits: number) => number} */
const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** @param {number[]} bytes */
function sha256(bytes) {
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / blockBytes) * blockBytes);
  padded.set([...bytes, 0x80]);
  const view = new DataView(padded.buffer);
  view.setUint32(padded.length - 4, bytes.length * 8);
  let state = initial;
  for (let offset = 0; offset < padded.length; offset += blockBytes) {
    const w = Array.from({ length: 16 }, (_, i) => view.getInt32(offset + 4 * i));
    for (let i = 16; i < 64; i++) {
      const [x, y] = [w[i - 15], w[i - 2]];
      w[i] = (w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) + w[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10))) | 0;
    }
    let working = state;
    for (let i = 0; i < 64; i++) {
      const [a, b, c, d, e, f, g, h] = working;
      const t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
      const t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      working = [(t1 + t2) | 0, a, b, c, (d + t1) | 0, e, f, g];
    }
    state = state.map((word, i) => (word + working[i]) | 0);
  }
  return state.flatMap((word) => [24, 16, 8, 0].map((shift) => (word >>> shift) & 0xff));
}

/** @param {string} text */
const ascii = (text) => Array.from(text, (letter) => letter.charCodeAt(0));

/** @param {Iterable<number>} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * @param {string} key ASCII, of at most 64 letters
 * @param {string} text ASCII
 */
function hmac(key, text) {
  /** @param {number} pad */
  const padded = (pad) => ascii(key.padEnd(blockBytes, "\0")).map((byte) => byte ^ pad);
  return hex(sha256([...padded(0x5c), ...sha256([...padded(0x36), ...ascii(text)])]));
}

const randomHex = () => hex(crypto.getRandomValues(new Uint8Array(16)));

module.exports = { hmac, randomHex };
