"""A folder of wheels as a package index on the loopback address."""

import contextlib
import http.server
import threading


class Handler(http.server.SimpleHTTPRequestHandler):
    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.folder)

    def do_GET(self):
        self.server.asked.append(self.path)
        *_, name, last = self.path.split("/")
        wheels = sorted(self.server.folder.glob(f"{name.replace('-', '_')}-*.whl"))
        if not self.server.admits(self):
            self.send_error(self.server.refusal)
        elif last or not wheels:
            super().do_GET()
        else:
            page = "".join(f'<a href="/{wheel.name}">{wheel.name}</a>\n' for wheel in wheels).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served(folder):
    """The server has its `address`, and the paths that were `asked` for. It turns away what it no longer `admits`."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.asked, server.admits, server.refusal = folder, [], lambda _: True, 404
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
