// The live page. One loop hears the news and never waits for a document, since a long edit holds that until it ends.

import { button, byId, element, flattened, historyRows, inWords, jobRow, layerRow, remainder, show } from "./parts.js";

/**
 * @typedef {{document: string, host: string, name: string, problem?: string}} Summary
 * @typedef {{sequence: number, path: string}} Render
 */

/** @type {{last: number, changed: Record<string, number>, renders: Render[]}} */
let news = { last: -1, changed: {}, renders: [] };

/** @type {{documents: Summary[], total?: number}} */
let list = { documents: [] };

/**
 * What the person has chosen, which is replaced whole at each choice. While it is empty, the page follows the agent.
 * @type {{document?: string, layer?: string, step?: number, render?: string}}
 */
let chosen = {};

/** The handle of the document on the stage, or the address of the render. */
let staged = "";

/**
 * The latest look at each document: what it was for, and the time until which the next one has to wait.
 * @type {Map<string, {choice?: object, change?: number, underWay?: boolean, took?: number, restUntil?: number}>}
 */
const looks = new Map();

/** @type {(milliseconds: number) => Promise<void>} */
const rest = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {(path: string) => Promise<any>} */
async function get(path) {
  const response = await fetch(path).catch(() => Promise.reject(new Error("Easel has stopped, so this is the last that it showed.")));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Replaces a picture only once the next has arrived, and only if that is still the one wanted.
 * @type {(id: string, source: string) => Promise<void>}
 */
async function setPicture(id, source) {
  const holder = byId(id);
  if (holder.source === source) return;
  holder.source = source;
  const picture = element("img", { src: source, alt: id === "now" ? "The picture" : "The picture as it was" });
  const arrived = source && await new Promise((resolve) => Object.assign(picture, { onload: () => resolve(true), onerror: () => resolve(false) }));
  if (holder.source !== source) return;
  picture.classList.toggle("small", Math.max(picture.naturalWidth, picture.naturalHeight) <= 256);
  if (arrived && id === "now") byId("frame").style.setProperty("--shape", picture.naturalWidth / picture.naturalHeight);
  holder.replaceChildren(...(arrived ? [picture] : []));
  if (source && !arrived) {
    holder.source = "";
    await get(source); // For its reason.
  }
}

/** @type {(choice: typeof chosen) => void} */
function choose(choice) {
  if (byId("problem").textContent) return; // Nothing could replace what is shown.
  chosen = choice;
  draw();
}

/** @type {(percent: number) => void} */
function setSplit(percent) {
  byId("split").value = percent;
  byId("split").classList.toggle("closed", percent === 0);
  byId("frame").style.setProperty("--split", `${percent}%`);
}

const pictured = { state: "", version: 0 };

/** @type {(open: Summary) => Promise<void>} */
async function showDocument({ document: handle, host, name }) {
  const path = encodeURIComponent(handle);
  const [info, steps] = await Promise.all([get(`layers/${path}`), get(`history/${path}`)]);
  if (staged !== handle) return;
  const layers = flattened(info.layers);
  const alone = layers.find(({ layer }) => layer === chosen.layer);
  const compared = Math.min(chosen.step ?? Infinity, steps.undo_count);
  const comparing = compared > 0 && !alone && !byId("split").classList.contains("closed");

  show("layers", [info.layers, info.total, alone?.layer], () => [
    ...info.layers.map((layer) => layerRow(layer, alone?.layer, (layer) => choose({ document: handle, layer: layer === alone?.layer ? undefined : layer }))),
    ...remainder("li", info),
  ]);
  show("history", [steps, comparing && compared], () => historyRows(steps, comparing && compared, (step) => {
    setSplit(comparing && step === compared ? 0 : 50);
    choose({ document: handle, step });
  }));
  byId("facts").textContent = [alone ? `Only ${alone.name}` : name, `${info.width} × ${info.height}`, `${info.depth}-bit ${info.mode === "rgb" ? "RGB" : "grey"}`,
    info.profile, host !== "canvas" && host.replace("gimp", "GIMP").replace("_headless", ", headless").replace("photoshop", "Photoshop")].filter(Boolean).join("  ·  ");

  // Another process can undo a step and make one like it, which only the pixels show. On the canvas they are cheap to read.
  const state = JSON.stringify([info, steps, news.changed[handle], host === "canvas" && Math.floor(Date.now() / 20000)]);
  if (state !== pictured.state) Object.assign(pictured, { state, version: pictured.version + 1 });
  const picture = `picture/${path}?version=${pictured.version}`;
  byId("compare").hidden = compared === 0 || Boolean(alone);
  await setPicture("now", alone ? `${picture}&layer=${encodeURIComponent(alone.layer)}` : picture);
  if (staged !== handle) return;
  // The earlier picture costs a preview, so it is fetched only while some of it shows.
  await setPicture("before", comparing ? `${picture}&back=${steps.undo_count - compared + 1}` : "");
  byId("before").dataset.label = `Before step ${compared}: ${inWords(steps.undo[steps.undo_count - compared] ?? "")}`;
  if (staged === handle) warn(layers.some((layer) => layer.unrendered) ? "The picture lacks what is marked as not drawn." : "");
}

/** @type {(message: string) => void} */
function warn(message) {
  byId("warning").textContent = message;
}

/** @type {(open: Summary) => Promise<void>} */
async function look(open) {
  const handle = open.document;
  const last = looks.get(handle) ?? {};
  const asked = last.choice !== chosen;
  // Looking at a document in an app's window can interrupt the person who is working there.
  const inWindow = ["gimp", "photoshop"].includes(open.host);
  if (last.underWay || !asked && (Date.now() < last.restUntil || inWindow && last.change === news.changed[handle])) return;

  const [start, choice, change] = [Date.now(), chosen, news.changed[handle]];
  looks.set(handle, { underWay: true });
  showWaiting();
  const failure = await showDocument(open).catch((error) => error);
  if (failure && staged === handle) warn(failure.message);
  // Looking holds up edits, so the page rests for longer than it looked. One slow look may only have waited for an edit.
  const took = Date.now() - start;
  const pause = failure ? 5000 : 50 + 4 * Math.min(took, Math.max(last.took ?? 0, 500), 5000);
  looks.set(handle, { choice, change, took, restUntil: Date.now() + pause });
  showWaiting();
  if (chosen === choice) await rest(pause);
  if (chosen !== choice || news.changed[handle] !== change) draw();
}

function showWaiting() {
  byId("waiting").classList.toggle("on", Boolean(looks.get(staged)?.underWay));
}

/**
 * Clears the stage for something else, so that one document's picture is never beside another's layers.
 * @type {(subject: string) => void}
 */
function stage(subject) {
  if (staged === subject) return;
  if (!looks.get(subject)?.underWay) looks.delete(subject);
  staged = subject;
  for (const id of ["layers", "history"]) show(id, null, () => []);
  for (const id of ["now", "before"]) setPicture(id, "");
  for (const id of ["facts", "warning"]) byId(id).textContent = "";
  [byId("stage").hidden, byId("empty").hidden, byId("compare").hidden] = [!subject, Boolean(subject), true];
  setSplit(0);
  showWaiting();
}

/**
 * Thumbnails are the files themselves, which can be large, so each is fetched once.
 * @type {Map<number, HTMLElement>}
 */
let thumbnails = new Map();

/** @type {(current?: Render) => void} */
function showRenders(current) {
  thumbnails = new Map(news.renders.map(({ sequence }) =>
    [sequence, thumbnails.get(sequence) ?? element("img", { loading: "lazy", decoding: "async", alt: "", src: `render/${sequence}` })]));
  show("renders", [news.renders, current], () => news.renders.map(({ sequence, path }) =>
    element("button", { title: path, ariaPressed: String(path === current?.path), onclick: () => choose({ render: path }) },
      thumbnails.get(sequence), element("bdi", {}, path.split(/[\\/]/).pop()))));
}

function draw() {
  /** @type {(open?: Summary) => number} */
  const changedAt = (open) => news.changed[open?.document] ?? 0;
  const pinned = list.documents.find((open) => open.document === chosen.document);
  const pinnedRender = news.renders.find(({ path }) => path === chosen.render);
  const latest = list.documents.toSorted((a, b) => Boolean(b.problem) - Boolean(a.problem) || changedAt(a) - changedAt(b)).at(-1);
  const render = pinnedRender ?? (pinned || changedAt(latest) ? undefined : news.renders[0]);
  const current = render ? undefined : pinned ?? latest;

  byId("follow").hidden = !pinned && !pinnedRender;
  const tabs = list.documents.map(({ document: handle, name }) => ({ handle, name: name || "Damaged" }));
  const redrawn = show("documents", [tabs, list.total, current?.document], () => [
    ...tabs.map(({ handle, name }) => button(name, handle, handle === current?.document, () => choose({ document: handle }))),
    ...remainder("small", list),
  ]);
  if (redrawn) byId("documents").querySelector("[aria-pressed=true]")?.scrollIntoView({ container: "nearest", block: "nearest", inline: "center" });
  showRenders(render);

  stage(render ? `render/${render.sequence}` : current?.document ?? "");
  if (render) {
    byId("facts").textContent = render.path;
    setPicture("now", staged).catch((error) => warn(error.message));
  } else if (current && !document.hidden) {
    look(current);
  }
}

byId("follow").addEventListener("click", () => choose({}));
byId("split").addEventListener("input", ({ target }) => {
  const [wasClosed, percent] = [target.classList.contains("closed"), Number(target.value)];
  setSplit(percent);
  if (wasClosed !== (percent === 0)) choose({ ...chosen });
});

for (;;) {
  try {
    news = await get(`next?after=${news.last}`);
    const start = Date.now();
    if (!document.hidden) {
      const { jobs } = await get("jobs");
      const running = jobs.filter((job) => job.state === "running");
      show("jobs", running, () => running.map(jobRow));
      list = await get("documents");
      draw();
    }
    byId("problem").textContent = "";
    await rest(Math.min(100 + 4 * (Date.now() - start), 2000));
  } catch (error) {
    byId("problem").textContent = error.message;
    warn("");
    show("jobs", [], () => []);
    await rest(2000);
  }
}
