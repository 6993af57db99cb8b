// Subscribes through the official TypeScript SDK, and waits to be told of an edit and of a new extension. It writes
// the extension into ./extensions. Usage: node subscribe.js EASEL
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import process from "node:process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ResourceUpdatedNotificationSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "subscribe", version: "1" });
const heard = new EventEmitter();
client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => void heard.emit(params.uri));
client.setNotificationHandler(ToolListChangedNotificationSchema, () => void heard.emit("tools"));

/**
 * @param {string} uri
 * @returns {Promise<string>}
 */
async function read(uri) {
  return String((await client.readResource({ uri })).contents[0].text);
}

const manifest = {
  namespace: "mine",
  permissions: ["edit"],
  tools: { fade: { description: "Fade the layer.", steps: [{ tool: "layer_update", args: { opacity: 25 } }] } },
};

await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["serve", "--extensions", "./extensions"] }));
try {
  const [layers, extensions] = ["easel://document/doc1/layers", "easel://extensions"];
  await client.callTool({ name: "document_create", arguments: { width: 8, height: 8 } });
  await Promise.all([layers, extensions].map((uri) => client.subscribeResource({ uri })));

  const appeared = Promise.all([once(heard, "tools"), once(heard, extensions)]);
  await mkdir("extensions/mine", { recursive: true });
  await writeFile("extensions/mine/extension.json", JSON.stringify(manifest));
  await appeared;
  assert((await client.listTools()).tools.some((tool) => tool.name === "mine_fade"));
  assert.match(await read(extensions), /mine_fade/);

  const edited = once(heard, layers);
  await client.callTool({ name: "mine_fade", arguments: {} });
  await edited;
  assert.equal(JSON.parse(await read(layers)).layers[0].opacity, 25);

  const { messages } = await client.getPrompt({ name: "review-scene-health", arguments: { path: 'a "b".tnz' } });
  assert(messages[0].content.text.includes(JSON.stringify({ path: 'a "b".tnz' })));
} finally {
  await client.close();
}
