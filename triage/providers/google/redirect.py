"""Catching the browser when Google sends it back to this machine (RFC 8252 section 7.3)."""

import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("?")[2].partition("#")[0]))


@contextmanager
def listen(state: str) -> Iterator[tuple[str, "queue.Queue[str]"]]:
    """Yields the redirect URI, and a queue of the addresses visited there that carry `state`."""
    visits: queue.Queue[str] = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if urlsplit(self.path).path != "/" or parameters(self.path).get("state") != state:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"Triage has Google's answer. Close this tab and return to the terminal.\n")
            visits.put(self.path)

        def log_message(self, format: str, *args: object) -> None:
            """The address holds the authorization code, so it is not logged."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", visits
        finally:
            server.shutdown()
