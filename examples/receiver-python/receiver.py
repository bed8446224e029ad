"""A Sursa receiver for Python 3.9 or later, with no dependency.

Usage: python3 receiver.py SECRET_FILE [PORT]
"""

import base64
import hmac
import json
import re
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MAX_BODY_BYTES = 2 << 20


def load_keys():
    """Called on every request, so that a rotation needs no restart."""
    secrets = re.findall(rb"whsec_([\w+/-]{16,})", Path(sys.argv[1]).read_bytes())
    if not secrets:
        raise ValueError(f"{sys.argv[1]} holds no secret")
    # Plain b64decode would drop each - and _ in silence, and give a wrong key.
    return [base64.urlsafe_b64decode(secret + b"==") for secret in secrets]


def is_genuine(headers, body, keys):
    timestamp = headers.get("webhook-timestamp", "")
    if not re.fullmatch(r"[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > 300:
        return False
    signed = f"{headers.get('webhook-id')}.{timestamp}.".encode() + body
    expected = [b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256")) for key in keys]
    signatures = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(given, wanted) for given in signatures for wanted in expected)


def store(event):
    """Store the event under its id here. Skip a duplicate, and an event older than what you hold for its object."""
    print("verified", event["id"], flush=True)


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self):
        try:
            status = self.receive()
        except (OSError, ValueError) as error:
            self.log_error("%s", error)
            status = 503
        self.send_response(status)
        if status == 503:
            self.send_header("Retry-After", "60")
        self.end_headers()

    def receive(self):
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY_BYTES:
            return 413
        body = self.rfile.read(length)  # the signature covers these very bytes
        if not is_genuine(self.headers, body, load_keys()):
            return 401
        event = json.loads(body)
        if not event.get("test"):
            store(event)
        return 204


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2]) if len(sys.argv) > 2 else 8080), Receiver)
print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
