// What the live page is made of. Names reach it as text nodes only, so no document can put markup in it.

/**
 * @typedef {{layer: string, name: string, kind: string, visible: boolean, opacity: number, blend: string, selected?: boolean,
 *   clipped?: boolean, mask?: object, unrendered?: string[], layers?: Layer[]}} Layer
 * @typedef {{undo: string[], redo: string[], undo_count: number}} Steps
 */

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Draws a part again only if its data differ, so that focus survives. It returns whether it did.
 * @type {(id: string, data: unknown, draw: () => Node[]) => boolean}
 */
export function show(id, data, draw) {
  const [part, text] = [byId(id), JSON.stringify(data)];
  if (part.shown === text) return false;
  part.shown = text;
  part.replaceChildren(...draw());
  return true;
}

/**
 * With nothing to do when it is pressed, it is only a label.
 * @type {(name: string, detail: string, pressed: boolean, onclick?: () => void) => HTMLElement}
 */
export function button(name, detail, pressed, onclick) {
  return element("button", { ariaPressed: String(pressed), title: `${name}\n${detail}`.trim(), disabled: !onclick, onclick },
    element("bdi", {}, name), element("small", {}, detail));
}

/** @type {(name: string) => string} */
const spaced = (name) => name.replaceAll("_", " ");

/** @type {(label: string) => string} */
export const inWords = (label) => spaced(label).replace(/^./, (first) => first.toUpperCase());

/** @type {(layers: Layer[]) => Layer[]} */
export const flattened = (layers) => layers.flatMap((layer) => [layer, ...flattened(layer.layers ?? [])]);

/** @type {(layer: Layer, alone: string | undefined, choose: (layer: string) => void) => HTMLElement} */
export function layerRow(layer, alone, choose) {
  const facts = [
    !layer.visible && "hidden", layer.unrendered && "not drawn", layer.clipped && "clipped", layer.mask && "mask",
    !["normal", "pass_through"].includes(layer.blend) && spaced(layer.blend), layer.opacity < 100 && `${Math.round(layer.opacity)}%`,
  ];
  // An adjustment has no picture of its own.
  const onclick = layer.kind === "adjustment" ? undefined : () => choose(layer.layer);
  const row = element("li", { className: [layer.kind, layer.selected && "selected", !layer.visible && "off"].filter(Boolean).join(" ") },
    button(layer.name, facts.filter(Boolean).join(" · "), layer.layer === alone, onclick));
  if (layer.layers?.length) row.append(element("ul", {}, ...layer.layers.map((child) => layerRow(child, alone, choose))));
  return row;
}

/**
 * Says how much of a long list is not shown.
 * @type {(tag: string, page: {total: number, next_offset?: number}) => HTMLElement[]}
 */
export function remainder(tag, page) {
  return page.next_offset ? [element(tag, { className: "more" }, `and ${page.total - page.next_offset} more`)] : [];
}

/**
 * Steps are numbered from the first, so that a choice stays on its step while more are made.
 * @type {(steps: Steps, compared: number, choose: (step: number) => void) => HTMLElement[]}
 */
export function historyRows(steps, compared, choose) {
  return [
    ...steps.redo.toReversed().map((label) => element("li", { className: "off" }, button(inWords(label), "undone", false))),
    ...steps.undo.map((label, i) => {
      const step = steps.undo_count - i;
      return element("li", {}, button(inWords(label), String(step), step === compared, () => choose(step)));
    }),
  ];
}

/** @type {(job: {tool: string, progress: {percent: number, message: string}}) => HTMLElement} */
export function jobRow({ tool, progress }) {
  return element("li", {}, inWords(tool), element("small", {}, progress.message), element("progress", { max: 100, value: progress.percent }));
}
