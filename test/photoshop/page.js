// The panel's page: as much of UXP's HTML DOM as a form needs.
"use strict";

const r = require("./rules");

const voidTags = new Set(["meta", "input", "br", "hr", "img", "link"]);
const newNode = (tag, text = "") => ({ tag, text, children: [], listeners: [], id: "", className: "", type: "", value: "", checked: false, disabled: false, display: "" });
const textOf = (node) => node.text + node.children.map(textOf).join("");
const descendants = (node) => node.children.flatMap((child) => [child, ...descendants(child)]);

class Page {
  root = newNode("#document");
  scripts = [];

  constructor(app, html) {
    this.app = app;
    const open = [this.root];
    for (const [, closing, tag, attributes, text] of html.replace(/<!--.*?-->|<!DOCTYPE.*?>|<style>.*?<\/style>/gis, "").matchAll(/<(\/?)([\w-]+)([^>]*)>|([^<]+)/g)) {
      if (closing) {
        open.pop();
        continue;
      }
      const node = newNode(tag ?? "#text", text?.trim());
      for (const [, key, value] of attributes?.matchAll(/([\w-]+)="([^"]*)"/g) ?? []) node[key === "class" ? "className" : key] = value;
      if (tag === "script") this.scripts.push(node.src);
      open.at(-1).children.push(node);
      if (tag && !voidTags.has(tag)) open.push(node);
    }
  }

  find(id) {
    return descendants(this.root).find((node) => node.id === id);
  }

  /** The elements that have an id and can be seen. */
  shown(node = this.root) {
    return node.children.filter((child) => child.display !== "none").flatMap((child) => [...(child.id ? [child] : []), ...this.shown(child)]);
  }

  describe() {
    return Object.fromEntries(this.shown().map((node) => [node.id, { text: textOf(node), value: node.value, checked: node.checked }]));
  }

  /** Returns an element that the user can reach. */
  reach(id) {
    const node = this.shown().find((candidate) => candidate.id === id && !candidate.disabled);
    if (!node) throw new Error(`the panel shows no element #${id} that can be used`);
    return node;
  }

  async dispatch(node, type) {
    const event = { type, target: this.#element(node) };
    await Promise.all(node.listeners.filter((entry) => entry.type === type).map(({ listener }) => listener(event)));
  }

  #element(node) {
    if (!node) return null;
    const field = (key, rule) => ({ get: () => node[key], rule, set: (value) => { node[key] = value; } });
    node.object ??= this.app.handle("Element", { node }, {
      ...Object.fromEntries(["id", "className", "type", "value"].map((key) => [key, field(key, r.string)])),
      checked: field("checked", r.boolean),
      disabled: field("disabled", r.boolean),
      style: { value: this.app.audit.object("style", { display: field("display", r.oneOf("", "none", "block", "flex", "inline", "inline-block")) }) },
      textContent: { get: () => textOf(node), rule: r.string, set: (text) => Object.assign(node, { text, children: [] }) },
      appendChild: {
        takes: [this.app.is("Element")],
        now: (child) => {
          node.children.push(this.app.handles.get(child).node);
          return child;
        },
      },
      addEventListener: { takes: [r.oneOf("click", "change", "input"), r.callback], now: (type, listener) => void node.listeners.push({ type, listener }) },
    });
    return node.object;
  }

  get document() {
    return this.app.audit.object("document", {
      getElementById: { takes: [r.string], now: (id) => this.#element(this.find(id)) },
      createElement: { takes: [r.oneOf("div", "span", "p", "label", "input", "button")], now: (tag) => this.#element(newNode(tag)) },
      createTextNode: { takes: [r.string], now: (text) => this.#element(newNode("#text", text)) },
    });
  }
}

module.exports = { Page };
