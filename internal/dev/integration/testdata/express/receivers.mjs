// Receivers on Express, one under each path. Each is right but for the flaw that its path names.
// Usage: node receivers.mjs SECRET_FILE
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import express from "express";

const secret = readFileSync(process.argv[2], "utf8").trim();
const isRecent = (seconds) => Math.abs(Date.now() / 1000 - Number(seconds)) <= 300;
const mac = (key, prefix, body, encoding) => createHmac("sha256", key).update(prefix).update(body).digest(encoding);

function passesStandard(flaw, request, key) {
  const timestamp = request.get("webhook-timestamp");
  const given = request.get("webhook-signature").split(" ").filter((entry) => entry.startsWith("v1,"));
  if (flaw === "junk" && given.length === 0) return true;
  const expected = mac(Buffer.from(key.slice(6), "base64url"), `${request.get("webhook-id")}.${timestamp}.`, request.body, "base64");
  return given.includes(`v1,${expected}`) && (flaw === "no-time" || isRecent(timestamp));
}

function passesKB(flaw, request, key) {
  const [first, ...given] = request.get("x-kb-signature").split(",");
  const signedAt = first.slice(2);
  const checkedTime = flaw === "kb-wrong-time" ? request.get("webhook-timestamp") : signedAt;
  const isInTime = flaw === "kb-no-time" || flaw === "no-time" || isRecent(checkedTime);
  return isInTime && given.includes(`v1=${mac(key, `${signedAt}.`, request.body, "hex")}`);
}

function passes(flaw, request, key) {
  if (request.get("webhook-signature") && flaw !== "only-kb") return passesStandard(flaw, request, key);
  return Boolean(request.get("x-kb-signature")) && flaw !== "only-standard" && passesKB(flaw, request, key);
}

function receive(request, response) {
  const { flaw } = request.params;
  const keys = flaw === "empty-key" ? [secret, ""] : [secret];
  if (flaw !== "verifies-nothing" && !keys.some((key) => passes(flaw, request, key))) return response.sendStatus(401);
  const event = JSON.parse(request.body);
  // As in Sursa's own example.
  if (typeof event.object.id !== "string") return response.sendStatus(422);
  if (event.data && event.data[event.object.type].id !== event.object.id) return response.sendStatus(422);
  if (flaw === "needs-sequence" && event.sequence === undefined) return response.sendStatus(422);
  response.sendStatus(204);
}

const limits = { "default-limit": undefined, "1mb-limit": "1mb" };
const readBody = (request, response, next) => {
  const limit = request.params.flaw in limits ? limits[request.params.flaw] : "2mb";
  express.raw({ type: "application/json", limit })(request, response, next);
};
const server = express()
  .post("/:flaw", readBody, receive)
  .listen(0, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
