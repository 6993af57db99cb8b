// A transaction spans several commands, so the modal scope is kept open between them.
"use strict";

const { app, core } = require("photoshop");
const { activate, failure, findDocument, findLayer, items } = require("./dom.js");
const { readShown } = require("./state.js");

/** @typedef {import("photoshop").Document} Document */
/** @typedef {import("photoshop").ExecutionContext} ExecutionContext */

/** How long a scope outlasts the last command. A living Easel renews it well before. */
const leaseMilliseconds = 30000;
const modalCollision = 9;

/**
 * Descriptors act on whichever document is in front, so nothing may go on if that is another.
 * @param {Document} document
 */
function bringForward(document) {
  if (app.activeDocument?.id === document.id) {
    return;
  }
  app.activeDocument = document;
  if (app.activeDocument?.id !== document.id) {
    throw failure("HOST_REFUSED", "Photoshop did not bring the document to the front");
  }
}

/** Hold is one document within a scope. */
class Hold {
  /**
   * @param {ExecutionContext} context
   * @param {Document} document
   * @param {boolean} provisional Whether it is closed unless it is committed.
   */
  constructor(context, document, provisional) {
    this.control = context.hostControl;
    this.document = document;
    this.id = document.id;
    this.provisional = provisional;
    /** @type {import("photoshop").Suspension | undefined} */
    this.suspension = undefined;
    /** @type {{state: import("photoshop").HistoryState, layers: Awaited<ReturnType<typeof readShown>>} | undefined} */
    this.start = undefined;
  }

  /** Comes before anything that a rollback has to take back. */
  async touch() {
    bringForward(this.document);
    this.start ??= { state: this.document.activeHistoryState, layers: await readShown(this.document) };
  }

  /** Comes before an edit, so that all of them make one history step. */
  async suspend() {
    await this.touch();
    this.suspension ??= await this.control.suspendHistory({ documentID: this.id, name: "Easel" });
  }

  /** @param {string} label */
  async commit(label) {
    if (this.suspension) {
      this.suspension.finalName = label;
      await this.control.resumeHistory(this.suspension, true);
    }
    if (this.provisional) {
      await this.control.unregisterAutoCloseDocument(this.id);
    }
    this.suspension = this.start = undefined;
    this.provisional = false;
  }

  async rollBack() {
    if (this.suspension) {
      await this.control.resumeHistory(this.suspension, false);
    }
    if (this.provisional) {
      await this.control.unregisterAutoCloseDocument(this.id);
      await this.document.closeWithoutSaving();
    } else if (this.start) {
      await this.returnTo(this.start);
    }
  }

  /**
   * Takes back what a suspension does not cover: moving through the history, selecting layers and, under one of the
   * user's history options, showing them.
   * @param {NonNullable<Hold["start"]>} start
   */
  async returnTo({ state, layers }) {
    const { document } = this;
    bringForward(document);
    if (document.activeHistoryState.id !== state.id) {
      document.activeHistoryState = state;
    }
    const selected = layers.filter((layer) => layer.selected);
    if (selected.length > 0) {
      await activate(document, ...selected.map(({ path }) => path));
    }
    (await readShown(document)).forEach(({ path, visible }, index) => {
      if (layers[index]?.visible === !visible) {
        findLayer(document, path).visible = !visible;
      }
    });
  }
}

/** Scope is one Easel process's sole use of Photoshop. It lasts as long as it holds a document. */
class Scope {
  /** @param {number} peer */
  constructor(peer) {
    this.peer = peer;
    this.busy = false;
    /** @type {Map<number, Hold>} */
    this.holds = new Map();
    /** The document that is in front afterwards. */
    this.front = app.activeDocument?.id;
    /** @type {Error | undefined} Why the scope is over. */
    this.over = undefined;
    /** @type {(error?: Error) => void} */
    this.finish = () => {};
    /** @type {Promise<unknown>} */
    this.left = Promise.resolve();
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    this.lease = undefined;
    /** @type {Promise<ExecutionContext>} */
    this.context = new Promise((entered, refused) => {
      const stay = (/** @type {ExecutionContext} */ context) => {
        context.onCancel = () => this.cancel();
        entered(context);
        return new Promise((resolve, reject) => {
          this.finish = (error) => (error ? reject(error) : resolve(undefined));
        });
      };
      this.left = core.executeAsModal(stay, { commandName: "Easel" }).catch((error) => {
        this.over ??= error?.number !== modalCollision ? error
          : failure("HOST_BUSY", `a dialog, an unfinished tool or another plug-in is in the way in Photoshop: ${error.message}`);
        refused(this.over);
      });
    });
  }

  /** A cancelled scope can change nothing more. Throwing out of it is what rolls its edits back. */
  cancel() {
    this.over ??= failure("CANCELLED", "the user cancelled the edit in Photoshop, and it was rolled back");
    if (!this.busy) {
      this.finish(this.over);
    }
  }

  /** Keeps the scope from ending under a command. */
  pause() {
    this.busy = true;
    clearTimeout(this.lease);
  }

  /** Starts the lease again after a command, or ends a scope that holds nothing. */
  async rest() {
    this.busy = false;
    if (this.over) {
      this.finish(this.over);
      await this.left;
    } else if (this.holds.size === 0) {
      await this.end(failure("INVALID_STATE", "the transaction is over"));
    } else {
      this.lease = setTimeout(() => this.end(failure("TIMEOUT", "Easel fell silent during an edit, so Photoshop rolled it back")), leaseMilliseconds);
    }
  }

  /**
   * @param {Document} document
   * @param {boolean} provisional
   */
  async take(document, provisional) {
    const hold = new Hold(await this.context, document, provisional);
    this.holds.set(hold.id, hold);
    if (provisional) {
      await hold.control.registerAutoCloseDocument(hold.id);
    }
    return hold;
  }

  /**
   * Holds the document that make adds. It is found by comparing, since Photoshop may answer with one that has no id.
   * @param {() => Promise<unknown>} make
   */
  async adopt(make) {
    await this.context;
    const known = items(app.documents).map(({ id }) => id);
    await make();
    const made = items(app.documents).find(({ id }) => !known.includes(id));
    if (!made) {
      throw failure("HOST_REFUSED", "Photoshop did not open the document");
    }
    return this.take(made, true);
  }

  /**
   * Rolls back whatever of a document was not committed.
   * @param {Hold} hold
   */
  async release(hold) {
    this.holds.delete(hold.id);
    try {
      // A recorded action can close its document.
      if (findDocument(hold.id)) {
        await hold.rollBack();
      }
    } catch (error) {
      this.over ??= failure("HOST_REFUSED", `Photoshop failed to roll back: ${error}`);
      this.finish(this.over);
      throw this.over;
    }
  }

  /**
   * Rolls back all that is held, and leaves the scope.
   * @param {Error} why What later commands for this scope are told.
   */
  async end(why) {
    clearTimeout(this.lease);
    if (!this.over) {
      this.over = why;
      try {
        for (const hold of [...this.holds.values()].reverse()) {
          await this.release(hold);
        }
        const front = this.front === undefined ? undefined : findDocument(this.front);
        if (front) {
          bringForward(front);
        }
        this.finish();
      } catch {
        this.finish(why);
      }
    }
    await this.left;
  }
}

module.exports = { Hold, Scope };
