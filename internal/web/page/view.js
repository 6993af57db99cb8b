// The live page. Names reach it as text nodes only, so no document can put markup in it.

/**
 * @typedef {{name: string, kind: string, visible: boolean, opacity: number, blend: string, selected?: boolean, mask?: object, layers?: Layer[]}} Layer
 * @typedef {{undo: string[], redo: string[], undo_count: number}} Steps
 * @typedef {{last: number, changed: Record<string, number>, renders: {sequence: number, path: string}[]}} News
 */

/** What the person has chosen. With no document, the page follows the agent; back counts the steps to compare over. */
const chosen = { document: "", back: 1 };

/** @type {News} */
let news = { last: -1, changed: {}, renders: [] };

/** @type {(id: string) => HTMLElement} */
const byId = (id) => document.getElementById(id);

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(path: string) => Promise<any>} */
async function get(path) {
  const response = await fetch(path).catch(() => Promise.reject(new Error("Easel has stopped.")));
  if (response.status === 401) throw new Error(await response.text());
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

/**
 * Draws a part again only if its data differ, so that focus and animations survive.
 * @type {(id: string, data: unknown, draw: () => Node[]) => void}
 */
function show(id, data, draw) {
  const [part, text] = [byId(id), JSON.stringify(data)];
  if (part.dataset.shown !== text) {
    part.dataset.shown = text;
    part.replaceChildren(...draw());
  }
}

/** @type {(label: string, pressed: boolean, choose: () => void) => HTMLElement} */
function choice(label, pressed, choose) {
  return element("button", { ariaPressed: String(pressed), title: label, onclick: () => (choose(), refresh()) }, label);
}

/** @type {(layer: Layer) => HTMLElement} */
function layerRow(layer) {
  const usual = ["pixel", "100%", "normal", "pass_through", ""];
  const facts = [layer.kind, `${Math.round(layer.opacity)}%`, layer.blend, layer.mask ? "mask" : ""].filter((fact) => !usual.includes(fact));
  const row = element("li", { className: `${layer.selected ? "selected" : ""} ${layer.visible ? "" : "off"}` },
    element("span", { title: layer.name }, layer.name), element("small", {}, facts.join(" · ")));
  if (layer.layers?.length) row.append(element("ul", {}, ...layer.layers.map(layerRow)));
  return row;
}

/**
 * Says how much of a long list is not on its first page.
 * @type {(tag: string, page: {total: number, next_offset?: number}) => HTMLElement[]}
 */
function remainder(tag, page) {
  return page.next_offset ? [element(tag, {}, `and ${page.total - page.next_offset} more`)] : [];
}

/** @type {(steps: Steps, back: number) => HTMLElement[]} */
function historyRows(steps, back) {
  return [
    ...steps.redo.toReversed().map((label) => element("li", { className: "undone" }, label)),
    ...steps.undo.map((label, i) => element("li", {}, choice(label, i + 1 === back, () => (chosen.back = i + 1)))),
  ];
}

/** @type {(id: string, source: string) => void} */
function setPicture(id, source) {
  if (byId(id).getAttribute("src") !== source) byId(id).setAttribute("src", source);
}

let lastState = "";
let version = 0;

/** @type {(handle: string) => Promise<void>} */
async function showDocument(handle) {
  const path = encodeURIComponent(handle);
  const [info, steps] = await Promise.all([get(`layers/${path}`), get(`history/${path}`)]);
  const back = Math.min(chosen.back, steps.undo_count);
  show("layers", [info.layers, info.total], () => [...info.layers.map(layerRow), ...remainder("li", info)]);
  show("history", [steps, back], () => historyRows(steps, back));

  const state = JSON.stringify([info, steps, news.changed[handle]]);
  if (state !== lastState) [lastState, version] = [state, version + 1];
  setPicture("now", `picture/${path}?version=${version}`);
  byId("compare").hidden = back === 0;
  byId("since").textContent = `Before ${steps.undo[back - 1]}`;
  // The earlier picture costs a preview, so it is fetched only while some of it shows.
  byId("before").hidden = back === 0 || byId("split").value === "0";
  if (!byId("before").hidden) setPicture("before", `picture/${path}?back=${back}&version=${version}`);
}

let lastReason = "";

async function draw() {
  const [list, { jobs }] = await Promise.all([get("documents"), get("jobs")]);
  const { documents } = list;
  const running = jobs.filter((job) => job.state === "running");
  show("jobs", running, () => running.map(({ tool, progress }) =>
    element("li", {}, tool, element("small", {}, progress.message), element("progress", { max: 100, value: progress.percent }))));
  show("renders", news.renders, () => news.renders.map(({ sequence, path }) =>
    element("figure", { title: path }, element("img", { src: `render/${sequence}`, alt: "" }), element("figcaption", {}, path.split(/[\\/]/).pop()))));

  const handles = documents.map((open) => open.document);
  const latest = handles.toSorted((a, b) => (news.changed[a] ?? 0) - (news.changed[b] ?? 0)).at(-1);
  const current = handles.includes(chosen.document) ? chosen.document : latest;
  show("documents", [list, current], () => documents.map(({ document: handle, name, width, height }) =>
    choice(`${name} ${width}×${height}`, handle === current, () => (chosen.document = handle === chosen.document ? "" : handle))).concat(remainder("small", list)));
  [byId("stage").hidden, byId("empty").hidden] = [!current, Boolean(current)];
  if (!current) return ["layers", "history"].forEach((id) => show(id, [], () => []));
  // Looking at a document in an app's window can interrupt the person who is working there.
  const inWindow = ["gimp", "photoshop"].includes(documents[handles.indexOf(current)].host);
  const reason = JSON.stringify([current, news.changed[current], chosen.back, byId("split").value === "0"]);
  if (!inWindow || reason !== lastReason) await showDocument(current);
  lastReason = reason;
}

let drawing = Promise.resolve();

/** Draws in turn, so that a slow answer cannot replace a newer one. */
function refresh() {
  drawing = drawing.then(draw).then(() => report(""), (error) => report(error.message));
  return drawing;
}

/** @type {(problem: string) => void} */
function report(problem) {
  byId("problem").textContent = problem;
}

/** @type {(milliseconds: number) => Promise<void>} */
const rest = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

byId("split").addEventListener("input", ({ target }) => {
  byId("before").style.clipPath = `inset(0 ${100 - target.value}% 0 0)`;
  if (byId("before").hidden) refresh();
});

for (;;) {
  try {
    news = await get(`next?after=${news.last}`);
    const start = Date.now();
    if (!document.hidden) await refresh();
    // Looking holds up edits to the same document, so the page rests for longer than it looked.
    await rest(Math.min(100 + 4 * (Date.now() - start), 2000));
  } catch (error) {
    report(error.message);
    await rest(2000);
  }
}
