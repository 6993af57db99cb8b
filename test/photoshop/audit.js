// Keeps the record that tests judge, and makes the objects that refuse whatever no source confirms.
"use strict";

/** A use of Photoshop that no source confirms, or that would hang it. Catching one does not erase its record. */
class Violation extends Error {}

/** A failure that Photoshop itself reports. Its text is German, so that nothing can depend on the wording. */
class Refusal extends Error {
  constructor(number, message) {
    super(message);
    this.number = number;
  }
}

const unavailable = (command) => new Refusal(-25920, `Der Befehl „${command}“ ist zurzeit nicht verfügbar.`);
const missing = (object) => new Refusal(-25922, `Das Objekt „${object}“ ist zurzeit nicht verfügbar.`);

/** What a trap returns to make a call do nothing, without a word. */
const ignored = Symbol("ignored");

// What the language itself asks of any object that is awaited or serialised.
const probes = new Set(["then", "toJSON"]);

const release = (version) => version.split(".").slice(0, 2).reduce((sum, part, i) => sum + Number(part) * (i ? 1 : 100), 0);

class Audit {
  violations = [];
  calls = [];
  received = [];
  unrendered = [];
  assumed = [];
  #traps = [];

  constructor(minVersion) {
    this.minVersion = minVersion;
  }

  /** Records a violation, and returns it to be thrown. */
  violation(message) {
    this.violations.push(message);
    return new Violation(message);
  }

  /** Records work that only Photoshop can render. The pixels that stand in for it prove nothing. */
  notRendered(what, settings = {}) {
    this.unrendered.push({ what, settings });
  }

  /** Records that the outcome rests on a guess, because the sources are silent. */
  assume(guess) {
    if (!this.assumed.includes(guess)) this.assumed.push(guess);
  }

  /** Arranges for `spring` to run before the nth coming call whose name contains `match`. */
  trap(nth, match, spring) {
    this.#traps.push({ left: nth, match, spring });
  }

  /** Logs a call, and returns what a trap that it sprang returned. */
  call(name) {
    this.calls.push(name);
    const sprung = this.#traps.filter((trap) => name.includes(trap.match) && --trap.left === 0);
    this.#traps = this.#traps.filter((trap) => trap.left > 0);
    return sprung.map((trap) => trap.spring()).find(Boolean);
  }

  needs(version, name) {
    if (version && release(version) > release(this.minVersion)) {
      throw this.violation(`${name} needs Photoshop ${version}, but the manifest admits ${this.minVersion}`);
    }
  }

  check(rule, value, name) {
    const problem = rule(value, name);
    if (problem) throw this.violation(problem);
  }

  /**
   * Returns an object with exactly these members. Each may have `since`, its first version, and is one of
   * {value}, {get, set, rule}, {takes, now} for a plain method, or {takes, later} for one that returns a promise.
   * `item` serves numeric keys.
   */
  object(type, members, item) {
    const find = (key) => {
      if (!Object.hasOwn(members, key)) throw this.violation(`${type}.${String(key)} is not a confirmed member`);
      this.needs(members[key].since, `${type}.${key}`);
      return members[key];
    };
    return new Proxy({}, {
      has: (_, key) => Object.hasOwn(members, key),
      get: (_, key) => {
        if ((typeof key === "symbol" || probes.has(key)) && !Object.hasOwn(members, key)) return undefined;
        if (typeof key === "symbol") return members[key].value;
        if (item && /^\d+$/.test(key)) return item(Number(key));
        const member = find(key);
        if (member.takes) return this.#method(`${type}.${key}`, member);
        if (!member.get) return member.value;
        this.call(`${type}.${key}`);
        return member.get();
      },
      set: (_, key, value) => {
        const member = find(key);
        if (!member.set) throw this.violation(`${type}.${key} is read-only`);
        this.needs(member.setSince, `setting ${type}.${key}`);
        this.check(member.rule, value, `${type}.${key}`);
        if (this.call(`${type}.${key}=`) !== ignored) member.set(value);
        return true;
      },
    });
  }

  #method(name, { takes, now, later }) {
    const enter = (args) => {
      if (args.length > takes.length) throw this.violation(`${name} takes at most ${takes.length} arguments`);
      takes.forEach((rule, i) => this.check(rule, args[i], `${name}: argument ${i + 1}`));
      return this.call(name);
    };
    if (now) return (...args) => (enter(args) === ignored ? undefined : this.#run(name, now, args));
    // The effect comes on a later turn of the event loop, so that a missing await shows.
    return async (...args) => {
      if (await enter(args) === ignored) return undefined;
      await new Promise(setImmediate);
      return this.#run(name, later, args);
    };
  }

  // A fault in the double must not pass for a refusal by Photoshop.
  #run(name, method, args) {
    try {
      return method(...args);
    } catch (error) {
      if (error instanceof TypeError || error instanceof RangeError) this.violation(`the double failed in ${name}: ${error.stack}`);
      throw error;
    }
  }

  /** Returns one of Photoshop's collections, which has indexes and a length, but is no array. */
  collection(type, list, wrap, members = {}) {
    return this.object(type, {
      length: { get: () => list().length },
      typename: { value: type },
      forEach: { takes: [() => ""], now: (visit) => list().forEach((entry, i) => visit(wrap(entry), i)) },
      [Symbol.iterator]: { value: () => { throw this.violation(`iterating ${type} can throw: use an index`); } },
      ...members,
    }, (i) => list()[i] && wrap(list()[i]));
  }
}

module.exports = { Audit, Violation, Refusal, ignored, unavailable, missing };
