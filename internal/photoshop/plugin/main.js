// Joins the bridge, the operations and the panel.

const uxp = require("uxp");
const { randomHex } = require("./bridge_hmac.js");
const { Link } = require("./bridge_links.js");
const { Queue } = require("./bridge_queue.js");
const operations = require("./operations.js");
const pairing = require("./pairing.js");
const panel = require("./panel.js");
const { folder, allows, allowed } = require("./panel_grants.js");

/** @type {Link[]} */
let links = [];

/** @type {import("./bridge").Services["notify"]} */
const notify = (name, data) => links.forEach((link) => link.send?.({ type: "notice", name, data }));

const context = {
  queue: new Queue(operations.create({ notify, folder, allows, allowed })),
  info: { photoshop: uxp.host.version, uxp: uxp.versions.uxp, plugin: uxp.versions.plugin, instance: randomHex() },
  changed: () => panel.showConnection(links.map((link) => link.state)),
};

/** @param {import("./bridge").Pairing | null} paired */
function dial(paired) {
  links.forEach((link) => link.stop());
  links = paired ? paired.ports.map((port) => new Link(port, paired.secret, context)) : [];
  context.changed();
}

const loaded = pairing.load().then(dial);

uxp.entrypoints.setup({ panels: { easel: { show: panel.refresh } } });
panel.start({
  pair: (code) => loaded.then(() => pairing.save(code)).then(dial),
  unpair() {
    dial(null);
    return pairing.forget();
  },
});
