// Gives the commands of all Easel processes their turns, one at a time.

/**
 * @typedef {import("./bridge").Message} Message
 * @typedef {import("./bridge").Peer} Peer
 * @typedef {(message: Message, blobs?: ArrayBufferView[]) => void} Send
 */

/** @param {any} thrown */
function failure(thrown) {
  /** @param {unknown} value */
  const text = (value) => (typeof value === "string" ? value.slice(0, 4000) : undefined);
  return { code: text(thrown?.code) ?? "HOST_REFUSED", message: text(thrown?.message) ?? String(thrown), hint: text(thrown?.hint) };
}

class Command {
  /**
   * @param {Peer} peer
   * @param {Message} message
   * @param {Uint8Array[]} blobs
   * @param {Send} send
   */
  constructor(peer, { id, name = "", data, expires = 0 }, blobs, send) {
    this.peer = peer;
    this.id = id;
    this.name = name;
    this.args = data;
    this.expires = expires;
    this.blobs = blobs;
    this.send = send;
    this.call = { cancelled: false };
    this.timer = 0;
  }

  /** @param {unknown} thrown */
  fail(thrown) {
    this.send({ type: "reply", id: this.id, error: failure(thrown) });
  }

  /** @param {import("./bridge").Operations} operations */
  async run(operations) {
    try {
      const { result, blobs } = await operations.handle(this.name, this.args, this.blobs, this.peer, this.call);
      this.send({ type: "reply", id: this.id, data: result }, blobs);
    } catch (thrown) {
      this.fail(thrown);
    }
  }
}

class Queue {
  /** @param {import("./bridge").Operations} operations */
  constructor(operations) {
    this.operations = operations;
    /** @type {Set<Command>} in the order of arrival */
    this.waiting = new Set();
    /** @type {Command | undefined} */
    this.running = undefined;
    /** @type {Peer[]} */
    this.leaving = [];
    this.working = false;
  }

  /**
   * @param {Peer} peer
   * @param {Message} message
   * @param {Uint8Array[]} blobs
   * @param {Send} send
   */
  take(peer, message, blobs, send) {
    if (message.type === "cancel") this.cancel((command) => command.peer === peer && command.id === message.id);
    if (message.type !== "command") return;
    const command = new Command(peer, message, blobs, send);
    command.timer = setTimeout(() => this.expire(command), Math.max(0, command.expires - Date.now()));
    this.waiting.add(command);
    this.work();
  }

  /** @param {Peer} peer */
  leave(peer) {
    this.cancel((command) => command.peer === peer);
    this.leaving.push(peer);
    this.work();
  }

  /** @param {(command: Command) => boolean} matches */
  cancel(matches) {
    if (this.running && matches(this.running)) this.running.call.cancelled = true;
    for (const command of [...this.waiting].filter(matches)) {
      this.remove(command).fail({ code: "CANCELLED", message: `${command.name} was cancelled before it started` });
    }
  }

  /** @param {Command} command */
  expire(command) {
    this.remove(command).fail({
      code: "HOST_BUSY",
      message: `Photoshop was busy, so ${command.name} was dropped before it started`,
      hint: "Ask the user to close any dialog in Photoshop, or wait for its other work, then call again.",
    });
  }

  /** @param {Command} command */
  remove(command) {
    clearTimeout(command.timer);
    this.waiting.delete(command);
    return command;
  }

  /** Does all that is waiting, unless that is already under way. */
  async work() {
    if (this.working) return;
    this.working = true;
    for (let task = this.next(); task; task = this.next()) {
      await task().catch((error) => console.error("Easel:", error));
    }
    this.working = false;
  }

  /** @returns {(() => Promise<void>) | undefined} */
  next() {
    const gone = this.leaving.shift();
    if (gone) return async () => this.operations.leave(gone);
    // Timers stand still while Photoshop holds the thread, so the clock has the last word.
    [...this.waiting].filter((command) => Date.now() >= command.expires).forEach((command) => this.expire(command));
    const command = (this.running = [...this.waiting][0]);
    return command && (() => this.remove(command).run(this.operations));
  }
}

module.exports = { Queue };
