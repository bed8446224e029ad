// A Sursa receiver for Node 18 or later, on the standardwebhooks package.
// Usage: npm ci && node receiver.mjs SECRET_FILE [PORT]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Webhook, WebhookVerificationError } from "standardwebhooks";

const [secretFile, port = 8080] = process.argv.slice(2);
const MAX_BODY_BYTES = 2 << 20;

// Read on every request, so that a rotation needs no restart.
// The package refuses Sursa's URL-safe base64, so it gets the decoded key.
function loadVerifiers() {
  const secrets = readFileSync(secretFile, "utf8").match(/(?<=whsec_)[\w+/-]{16,}/g);
  if (!secrets) throw new Error(`${secretFile} holds no secret`);
  return secrets.map((secret) => new Webhook(Buffer.from(secret, "base64url"), { format: "raw" }));
}

// Returns the event, or null if no secret signed it.
function verify(body, headers) {
  for (const verifier of loadVerifiers()) {
    try {
      return verifier.verify(body, headers);
    } catch (error) {
      if (!(error instanceof WebhookVerificationError)) throw error;
    }
  }
  return null;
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
    const event = verify(Buffer.concat(chunks), request.headers); // the raw bytes, never a parsed body
    if (!event) return response.writeHead(401).end();
    if (!event.test) await store(event);
    response.writeHead(204).end();
  } catch (error) {
    console.error(error.message);
    response.writeHead(503, { "Retry-After": "60" }).end();
  }
});
server.listen(port, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
