// Keeps dialling each paired port, since any of them may have an Easel behind it.

const { protocol, newHello, answerChallenge } = require("./bridge_handshake.js");
const { receiver, sender } = require("./bridge_wire.js");

/**
 * @typedef {import("./bridge").LinkState} LinkState
 * @typedef {object} Context
 * @property {import("./bridge_queue.js").Queue} queue
 * @property {Record<string, string>} info what Easel is told of the plug-in
 * @property {() => void} changed hears that a link's state is another
 */

// In milliseconds. A vacant port is tried often, because an easel call waits less than three seconds for the plug-in.
const firstPause = 125;
const longestPause = { vacant: 1000, unproven: 8000 };
const handshakeTime = 4000;

let lastPeer = 0;

class Link {
  /**
   * @param {number} port
   * @param {string} secret
   * @param {Context} context
   */
  constructor(port, secret, context) {
    this.port = port;
    this.secret = secret;
    this.context = context;
    /** @type {LinkState} */
    this.state = "vacant";
    this.pause = firstPause;
    this.timer = 0;
    /** @type {ReturnType<typeof sender> | null} */
    this.send = null;
    this.hangUp = () => {};
    this.dial();
  }

  stop() {
    this.hangUp();
    clearTimeout(this.timer);
  }

  /** @param {LinkState} state */
  become(state) {
    if (state === this.state) return;
    this.state = state;
    this.pause = firstPause;
    this.context.changed();
  }

  /** @param {"vacant" | "unproven"} state */
  redial(state) {
    this.become(state);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.dial(), this.pause);
    this.pause = Math.min(2 * this.pause, longestPause[state]);
  }

  dial() {
    const { queue, info } = this.context;
    const hello = newHello();
    const peer = { id: ++lastPeer };
    /** @type {WebSocket} */
    let socket;
    try {
      socket = new WebSocket(`ws://127.0.0.1:${this.port}`);
    } catch (error) {
      console.error("Easel:", error);
      return this.redial("vacant");
    }
    const line = {
      open: true,
      /** @param {"vacant" | "unproven"} state */
      drop: (state = "vacant") => {
        if (!line.open) return;
        line.open = false;
        if (this.send) queue.leave(peer);
        this.send = null;
        this.redial(state);
        socket.close();
      },
    };
    /** @type {(frame: string | ArrayBuffer) => void} */
    let receive = (frame) => {
      const answer = answerChallenge(this.secret, this.port, hello, frame);
      if (!answer) return line.drop("unproven");
      clearTimeout(this.timer);
      socket.send(JSON.stringify({ type: "ready", proof: answer.proof, info }));
      if (answer.protocol !== protocol) {
        // The connection stays, so that both sides can say what is wrong.
        receive = () => {};
        return this.become("mismatched");
      }
      const send = (this.send = sender(socket, line));
      receive = receiver((message, blobs) => queue.take(peer, message, blobs, send));
      this.become("connected");
    };
    this.hangUp = socket.onerror = socket.onclose = () => line.drop();
    this.timer = setTimeout(this.hangUp, handshakeTime);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => line.open && socket.send(JSON.stringify(hello));
    socket.onmessage = (event) => {
      try {
        if (line.open) receive(event.data);
      } catch (error) {
        console.error("Easel:", error);
        line.drop();
      }
    };
  }
}

module.exports = { Link };
