// The plug-in's timeouts, which a test can bring forward.
"use strict";

class Clock {
  #timers = new Map();
  #lastID = 0;

  set(run, delay = 0, id = ++this.#lastID) {
    const fire = () => {
      this.#timers.delete(id);
      run();
    };
    this.#timers.set(id, { run, due: Date.now() + delay, timeout: setTimeout(fire, delay) });
    return id;
  }

  clear(id) {
    clearTimeout(this.#timers.get(id)?.timeout);
    this.#timers.delete(id);
  }

  /** Lets time pass at once, and returns how long the furthest timeout has left. */
  skip(milliseconds) {
    let furthest = 0;
    for (const [id, { run, due }] of [...this.#timers]) {
      const left = Math.max(due - milliseconds - Date.now(), 0);
      furthest = Math.max(furthest, left);
      this.clear(id);
      if (left > 0) this.set(run, left, id);
      else run();
    }
    return furthest;
  }
}

module.exports = { Clock };
