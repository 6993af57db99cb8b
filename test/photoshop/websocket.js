// UXP's WebSocket: a client by RFC 6455, without extensions, that reaches only this computer.
"use strict";

const http = require("node:http");
const { randomBytes } = require("node:crypto");
const r = require("./rules");
const { bytes, toBuffer } = require("./uxp");

const states = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const opcodes = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

function frame(opcode, payload) {
  const extended = Buffer.alloc(payload.length < 126 ? 0 : payload.length < 65536 ? 2 : 8);
  if (extended.length) extended.writeUIntBE(payload.length, extended.length === 2 ? 0 : 2, Math.min(extended.length, 6));
  const key = randomBytes(4);
  const length = { 0: payload.length, 2: 126, 8: 127 }[extended.length];
  return Buffer.concat([Buffer.of(0x80 | opcode, 0x80 | length), extended, key, payload.map((byte, i) => byte ^ key[i & 3])]);
}

/** Returns the function to call with the socket's data. It passes on each whole message and control frame. */
function parser(deliver) {
  const pieces = [];
  let [chunks, held, needed, kind] = [[], 0, 2, 0];
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    while (held >= needed) {
      const data = Buffer.concat(chunks);
      chunks = [data];
      const start = { 126: 4, 127: 10 }[data[1]] ?? 2;
      needed = held < start ? start : start + (start === 2 ? data[1] : start === 4 ? data.readUInt16BE(2) : data.readUIntBE(4, 6));
      if (held < needed) return;
      const [opcode, payload] = [data[0] & 15, data.subarray(start, needed)];
      [chunks, held, needed] = [[data.subarray(needed)], held - needed, 2];
      if (opcode >= opcodes.close) {
        deliver(opcode, payload);
        continue;
      }
      kind = opcode || kind;
      pieces.push(payload);
      if (data[0] & 0x80) deliver(kind, Buffer.concat(pieces.splice(0)));
    }
  };
}

/** Returns the class. Open connections are kept in `sockets`. */
function webSocketClass(audit, manifest, sockets) {
  function WebSocket(url) {
    const { protocol, hostname, port, pathname, search } = new URL(url);
    // Only this setup was measured to work: version 5 denies an IP address.
    const permitted = manifest.manifestVersion === 4 && manifest.requiredPermissions?.network?.domains?.includes(hostname);
    if (protocol !== "ws:" || !["127.0.0.1", "localhost"].includes(hostname) || !permitted) {
      throw audit.violation(`no source confirms that this manifest lets the plug-in dial ${url}`);
    }
    const self = { readyState: states.CONNECTING, binaryType: "blob" };
    let socket;
    let farewell = { code: 1006, reason: "" };
    const emit = (type, event) => self[`on${type}`]?.({ type, ...event });
    const closed = () => {
      if (self.readyState === states.CLOSED) return;
      self.readyState = states.CLOSED;
      sockets.delete(socket);
      emit("close", farewell);
    };
    const receive = parser((opcode, payload) => {
      if (opcode === opcodes.ping) socket.write(frame(opcodes.pong, payload));
      if (opcode === opcodes.close) {
        farewell = { code: payload.length ? payload.readUInt16BE(0) : 1005, reason: payload.toString("utf8", 2) };
        socket.end(self.readyState === states.OPEN ? frame(opcode, payload) : undefined);
        self.readyState = states.CLOSING;
      }
      if (self.readyState !== states.OPEN) return;
      if (opcode === opcodes.text) {
        audit.received.push(payload.toString());
        emit("message", { data: payload.toString() });
      }
      if (opcode === opcodes.binary) {
        audit.check(r.oneOf("arraybuffer"), self.binaryType, "WebSocket.binaryType");
        emit("message", { data: new Uint8Array(payload).buffer });
      }
    });
    const headers = { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Version": 13, "Sec-WebSocket-Key": randomBytes(16).toString("base64") };
    const request = http.get({ host: "127.0.0.1", port, path: pathname + search, headers, agent: false });
    request.on("response", () => request.destroy(new Error("no upgrade")));
    request.on("close", () => {
      if (socket) return;
      emit("error");
      closed();
    });
    request.on("error", () => {});
    request.on("upgrade", (_, upgraded, head) => {
      socket = upgraded.setNoDelay().on("data", receive).on("error", () => emit("error")).on("end", () => socket.end()).on("close", closed);
      sockets.add(socket);
      self.readyState = states.OPEN;
      emit("open");
      receive(head);
    });

    const field = (key, rule) => [key, { get: () => self[key], rule, set: (value) => { self[key] = value; } }];
    const handlers = ["onopen", "onmessage", "onerror", "onclose"].map((key) => field(key, r.either(r.callback, r.oneOf(null))));
    return audit.object("WebSocket", {
      ...Object.fromEntries([...handlers, field("binaryType", r.oneOf("arraybuffer"))]),
      url: { value: url },
      readyState: { get: () => self.readyState },
      bufferedAmount: { get: () => socket?.writableLength ?? 0 },
      send: {
        takes: [r.either(r.string, bytes)],
        now: (data) => {
          if (self.readyState === states.CONNECTING) throw audit.violation("WebSocket.send before the connection is open");
          if (socket?.writable) socket.write(frame(typeof data === "string" ? opcodes.text : opcodes.binary, toBuffer(data)));
        },
      },
      close: {
        takes: [r.optional(r.either(r.oneOf(1000), r.integer(3000, 4999))), r.optional(r.string)],
        now: (code = 1000, reason = "") => {
          if (self.readyState > states.OPEN) return;
          self.readyState = states.CLOSING;
          if (socket) socket.end(frame(opcodes.close, Buffer.concat([Buffer.of(code >> 8, code), Buffer.from(reason)])));
          else request.destroy();
        },
      },
    });
  }
  return Object.assign(WebSocket, states);
}

module.exports = { webSocketClass };
