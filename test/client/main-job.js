// Does Easel's main job through the official TypeScript SDK, on photo.jpg in the working directory, and prints what
// it was told as JSON. Usage: node main-job.js EASEL, or node main-job.js URL TOKEN
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFile } from "node:fs/promises";
import process from "node:process";
import { URL } from "node:url";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "main-job", version: "1" });

/**
 * Makes a call that must succeed.
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Promise<{json: Record<string, unknown>, picture?: Buffer}>}
 */
async function call(name, args) {
  const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const [first, second] = content;
  assert(first?.type === "text", `${name} must answer with text first`);
  assert(!isError, `${name}: ${first.text}`);
  return { json: JSON.parse(first.text), picture: second?.type === "image" ? Buffer.from(second.data, "base64") : undefined };
}

/** @returns {Promise<Buffer>} */
async function preview() {
  const { picture } = await call("preview", {});
  assert(picture, "preview must answer with an image");
  return picture;
}

const [server, token] = process.argv.slice(2);
await client.connect(
  token
    ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command: server, args: ["serve"] }),
);
try {
  // The SDK rejects the whole list if it dislikes one schema.
  assert((await client.listTools()).tools.some((tool) => tool.name === "document_open"));

  await call("document_open", { path: "photo.jpg" });
  await call("document_crop", { aspect: "16:9" });
  await call("document_resize", { width: 2048 });
  await call("adjust", { kind: "curves", points: [[0, 0], [128, 160], [255, 255]] });
  const { layer } = (await call("layer_duplicate", { layer: "Background" })).json;
  await call("adjust", { kind: "desaturate", layer });
  await call("layer_update", { layer, opacity: 40 });
  await call("select", { shape: "ellipse", x: 324, y: 176, width: 1400, height: 800, feather: 30 });
  await call("mask", { action: "create", layer });
  await call("select", { shape: "none" });
  const plain = await preview();
  const caption = await call("text", { text: "Harbour lights", x: 100, y: 1000, size: 96, color: "#ffe080" });

  const captioned = await preview();
  assert(!captioned.equals(plain), "the caption must show");
  await call("history", { action: "undo" });
  assert((await preview()).equals(plain), "undo must take the caption away");
  await call("history", { action: "redo" });
  assert((await preview()).equals(captioned), "redo must bring the caption back");

  await writeFile("preview.jpg", captioned);
  const exported = await call("document_export", { path: "result.png" });
  process.stdout.write(JSON.stringify({ caption: caption.json, exported: exported.json }));
} finally {
  await client.close();
}
