// The plug-in's side of the handshake. handshake.go is the other.

const { hmac, randomHex } = require("./bridge_hmac.js");

const protocol = 1;

/** Make it before dialling: Easel checks that the port was already its own by then. */
const newHello = () => ({ type: "hello", protocol, nonce: randomHex(), dialled: Date.now() });

/**
 * Returns Easel's protocol and the plug-in's proof, or null unless the frame proves that Easel has the secret.
 * @param {string} secret
 * @param {number} port
 * @param {ReturnType<typeof newHello>} hello
 * @param {unknown} frame
 */
function answerChallenge(secret, port, hello, frame) {
  if (typeof frame !== "string" || frame.length > 1024) return null;
  let challenge;
  try {
    challenge = JSON.parse(frame);
  } catch {
    return null;
  }
  if (challenge?.type !== "challenge" || !Number.isInteger(challenge.protocol) || !/^\w+$/.test(challenge.nonce)) return null;
  /** @param {string} role */
  const proof = (role) =>
    hmac(secret, ["easel-photoshop", role, port, hello.dialled, protocol, challenge.protocol, challenge.nonce, hello.nonce].join(" "));
  // Timing gives nothing away here, since each hello allows one guess.
  return challenge.proof === proof("easel") ? { protocol: Number(challenge.protocol), proof: proof("plugin") } : null;
}

module.exports = { protocol, newHello, answerChallenge };
