"""A loopback server that never finishes its answer."""

import socketserver
import threading
from contextlib import contextmanager, suppress

ENDLESS_JSON = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 9999999\r\n\r\n"


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        server = self.server
        server.connections += 1
        with suppress(OSError):
            peer = server.tls.wrap_socket(self.request, server_side=True) if server.tls else self.request
            with peer:
                if server.opening.startswith(b"HTTP"):
                    peer.recv(65536)
                peer.sendall(server.opening)
                while not server.stopping.wait(0.02):
                    peer.sendall(server.drop)
        server.hung_up.set()


@contextmanager
def dripping(opening=ENDLESS_JSON, drop=b"\n", tls=None):
    """Sends `opening`, then `drop` too often for any read to time out. With an empty `drop` it hangs.

    The server has `port`, `url`, a count of `connections`, and the event `hung_up`.
    """
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Handler) as server:
        server.opening, server.drop, server.tls, server.connections = opening, drop, tls, 0
        server.stopping, server.hung_up = threading.Event(), threading.Event()
        server.port = server.server_address[1]
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
