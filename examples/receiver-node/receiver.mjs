// A Sursa receiver for Node 18 or later, with no dependency.
// Usage: node receiver.mjs SECRET_FILE [PORT]
import { createHmac, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const [secretFile, port = 8080] = process.argv.slice(2);
const MAX_BODY_BYTES = 2 << 20;

// Read on every request, so that a rotation needs no restart. Node takes either base64 alphabet.
function loadKeys() {
  const secrets = readFileSync(secretFile, "utf8").match(/(?<=whsec_)[\w+/-]{16,}/g);
  if (!secrets) throw new Error(`${secretFile} holds no secret`);
  return secrets.map((secret) => Buffer.from(secret, "base64url"));
}

function isGenuine(headers, body, keys) {
  const timestamp = headers["webhook-timestamp"];
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300)) return false;
  const signatures = (headers["webhook-signature"] ?? "").split(" ").map((text) => Buffer.from(text));
  return keys.some((key) => {
    const digest = createHmac("sha256", key).update(`${headers["webhook-id"]}.${timestamp}.`).update(body).digest("base64");
    const expected = Buffer.from(`v1,${digest}`);
    return signatures.some((given) => given.length === expected.length && timingSafeEqual(given, expected));
  });
}

// Store the event under its id here. Skip a duplicate, and an event older than what you hold for its object.
async function store(event) {
  console.log(`verified ${event.id}`);
}

const server = createServer(async (request, response) => {
  try {
    const chunks = [];
    let size = 0;
    for await (const chunk of request) {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) return response.writeHead(413).end();
      chunks.push(chunk);
    }
    const body = Buffer.concat(chunks); // the signature covers these very bytes
    if (!isGenuine(request.headers, body, loadKeys())) return response.writeHead(401).end();
    const event = JSON.parse(body);
    if (!event.test) await store(event);
    response.writeHead(204).end();
  } catch (error) {
    console.error(error.message);
    response.writeHead(503, { "Retry-After": "60" }).end();
  }
});
server.listen(port, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
