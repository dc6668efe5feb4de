"""A loopback HTTP server for one file, which can cut, stall or corrupt its responses."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOGIN_PAGE = b"<html>Sign in to this network</html>"


class FileHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        fault = server.faults.pop(0) if server.faults else None
        offset = int(self.headers.get("Range", "bytes=0-")[len("bytes=") : -1])
        server.offsets.append(offset)
        server.paths.append(self.path)
        if fault == "unavailable":
            self.send_error(503)
            return
        is_partial = offset > 0 and fault not in ("ignore_range", "login_page")
        body = LOGIN_PAGE if fault == "login_page" else server.content[offset * is_partial :]
        self.send_response(206 if is_partial else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        sent = {"cut": body[:1000], "stall": body[:1000], "corrupt": bytes(len(body))}
        with suppress(ConnectionError):
            self.wfile.write(sent.get(fault, body))
        if fault == "stall":
            server.is_stopping.wait()

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_file(content):
    """Each request takes the next of `server.faults`, and adds its start to `server.offsets`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), FileHandler) as server:
        server.content, server.faults, server.offsets, server.paths = content, [], [], []
        server.url, server.is_stopping = f"http://127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.is_stopping.set()
            server.shutdown()
