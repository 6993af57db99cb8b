// Opening and saving. The double reads PNG, PSD and PSB, and remembers what was live in the layered files that it wrote.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { createHash } = require("node:crypto");
const { Refusal } = require("./audit");
const { Document, copy } = require("./document");
const { readPNG, writePNG } = require("./png");
const { writePSD } = require("./psd");
const { readPSD } = require("./psd-read");

const digest = (data) => createHash("sha256").update(data).digest("hex");

/** The name in an ICC profile's description, of version 2 or 4. */
function profileName(icc) {
  const tag = icc.subarray(icc.readUInt32BE(icc.indexOf("desc", 132) + 4));
  if (tag.toString("latin1", 0, 4) === "desc") return tag.toString("latin1", 12, 11 + tag.readUInt32BE(8));
  return Buffer.from(tag.subarray(tag.readUInt32BE(24), tag.readUInt32BE(24) + tag.readUInt32BE(20))).swap16().toString("utf16le");
}

class Formats {
  /** The state that was saved in each layered file, by the file's digest. */
  #layered = new Map();
  /** The profiles that came with files, by name. */
  #profiles = new Map();

  constructor(app) {
    this.app = app;
  }

  #read(file) {
    if (/\.(cr[23]|nef|arw|dng|raf|orf|rw2)$/i.test(file)) throw this.app.wouldOpenDialog("opening a raw file");
    const data = fs.readFileSync(file);
    const state = this.#layered.get(digest(data));
    const picture = state ? { state } : readPNG(data) ?? readPSD(data, this.app.audit);
    if (!picture) {
      this.app.audit.notRendered("decoding", { file });
      throw new Refusal(-1, "Das Dokument konnte nicht geöffnet werden.");
    }
    if (picture.icc) {
      picture.state.profile = profileName(picture.icc);
      this.#profiles.set(picture.state.profile, picture.icc);
    }
    return picture;
  }

  /** A file's flat picture, for placing. */
  picture(file) {
    const { state, pixels } = this.#read(file);
    return { name: path.parse(file).name, pixels: pixels ?? new Document(this.app, "", state).render() };
  }

  /** A file that is already open is only activated. */
  open(file) {
    const { app } = this;
    app.mayChange("opening a file");
    let doc = app.documents.find((candidate) => candidate.path === file);
    if (!doc) {
      const { state, pixels, opaque } = this.#read(file);
      const name = path.basename(file);
      doc = pixels ? app.fromPixels(name, state, pixels, opaque, "Open") : app.add(new Document(app, name, state), "Open");
      doc.path = file;
    }
    app.active = doc;
    return doc;
  }

  save(doc, file, format, options, asCopy) {
    this.app.mayChange("saving");
    this.app.document(doc.id);
    const layered = format === "psd" || format === "psb";
    if (!layered && !asCopy && doc.allLayers.length > 1) throw this.app.wouldOpenDialog(`saving layers as ${format}, and not as a copy,`);
    const icc = options.embedColorProfile === false ? undefined : this.#profiles.get(doc.state.profile);
    let data = Buffer.alloc(0);
    if (layered) {
      const unsaid = ["alphaChannels", "annotations", "layers", "spotColor"].find((option) => options[option] === undefined);
      if (unsaid) throw this.app.audit.violation(`no source says whether a PSD keeps ${unsaid} unless it is asked to`);
      data = writePSD(doc, format === "psb", icc);
      this.#layered.set(digest(data), copy({ ...doc.state, selection: null }));
    } else if (format === "png") {
      data = writePNG(doc.render(), doc.state, doc.opaque, icc);
    } else {
      this.app.audit.notRendered(`encoding ${format}`, options);
    }
    fs.writeFileSync(file, data);
    if (!asCopy) Object.assign(doc, { path: file, name: path.basename(file), savedAt: doc.current });
  }
}

module.exports = { Formats };
