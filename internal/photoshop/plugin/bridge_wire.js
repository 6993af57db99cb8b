// Messages and their blobs as frames. message.go has the same limits.

/** @typedef {import("./bridge").Message} Message */

const chunkBytes = 1 << 20;
const mostTextBytes = 16 << 20;
const mostBlobBytes = 1 << 30;
const mostBlobs = 1 << 16;

/** @param {number[]} sizes */
const fits = (sizes) => sizes.length <= mostBlobs && sizes.reduce((sum, size) => sum + size, 0) <= mostBlobBytes;

/**
 * Returns a function that takes each frame, and throws if it breaks the protocol.
 * @param {(message: Message, blobs: Uint8Array[]) => void} deliver
 * @returns {(frame: string | ArrayBuffer) => void}
 */
function receiver(deliver) {
  /** @returns {Generator<void, void, string | ArrayBuffer>} */
  function* read() {
    for (;;) {
      const text = yield;
      if (typeof text !== "string" || text.length > mostTextBytes) throw new Error("a message was due");
      /** @type {Message} */
      const message = JSON.parse(text);
      if (!fits(message.sizes ?? [])) throw new Error("a message has too many pixels");
      const blobs = (message.sizes ?? []).map((size) => new Uint8Array(size));
      for (const blob of blobs) {
        for (let at = 0; at < blob.length; at += chunkBytes) {
          const chunk = yield;
          if (typeof chunk === "string" || chunk.byteLength !== Math.min(chunkBytes, blob.length - at)) throw new Error("a chunk was due");
          blob.set(new Uint8Array(chunk), at);
        }
      }
      deliver(message, blobs);
    }
  }
  const reader = read();
  reader.next();
  return (frame) => void reader.next(frame);
}

/**
 * Returns a function that sends messages in order, and throws at once if one is too large.
 * @param {WebSocket} socket
 * @param {{open: boolean, drop(): void}} link
 * @returns {(message: Message, blobs?: ArrayBufferView[]) => void}
 */
function sender(socket, link) {
  /** @param {string | ArrayBufferLike} frame */
  async function write(frame) {
    // UXP closes a socket whose buffer is full.
    while (link.open && socket.bufferedAmount > 4 * chunkBytes) await new Promise((resume) => setTimeout(resume, 2));
    if (link.open) socket.send(frame);
  }
  let sent = Promise.resolve();
  return (message, blobs = []) => {
    const sizes = blobs.map((blob) => blob.byteLength);
    // In ASCII, the length is the number of bytes, and nothing depends on how UXP encodes text.
    const text = JSON.stringify({ ...message, sizes }).replace(/[\u0080-\uffff]/g, (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"));
    if (text.length > mostTextBytes || !fits(sizes)) {
      throw { code: "LIMIT_EXCEEDED", message: "Photoshop's answer is too large for one message", hint: "Ask for less at a time." };
    }
    sent = sent
      .then(async () => {
        await write(text);
        for (const { buffer, byteOffset, byteLength } of blobs) {
          const end = byteOffset + byteLength;
          for (let at = byteOffset; at < end && link.open; at += chunkBytes) await write(buffer.slice(at, Math.min(at + chunkBytes, end)));
        }
      })
      .catch(() => link.drop());
  };
}

module.exports = { receiver, sender };
