"""The `tilescope` command, which serves the page to this machine with some files open."""

import argparse
import contextlib
import secrets
import webbrowser
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlencode

from ._files import with_weights

SITE = Path(__file__).parent / "site"


def serve(paths: list[Path], port: int) -> tuple[ThreadingHTTPServer, str]:
    """A server that has not started yet, and the address that opens the files."""
    # Other users of this machine, and other sites in the browser, cannot guess it.
    secret = secrets.token_urlsafe()
    # Each model is followed by its own weights, since two models may give theirs one name.
    found = [one for path in dict.fromkeys(paths) for one in with_weights(path).items()]
    files = {
        f"/{secret}/{i}/{quote(name, safe='')}": path
        for i, (name, path) in enumerate(dict.fromkeys(found))
    }

    class Handler(SimpleHTTPRequestHandler):
        # Some systems list scripts as plain text, which a browser will not run.
        extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

        def translate_path(self, path: str) -> str:
            self.directory = str(SITE)
            return str(files.get(path) or super().translate_path(path))

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    query = urlencode([("open", address) for address in files])
    return server, f"http://127.0.0.1:{server.server_port}/{'?' if query else ''}{query}"


def main() -> None:
    parser = argparse.ArgumentParser("tilescope", description="Opens Tilescope in the browser.")
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        help="a tensor, scene, lesson or model; with a model, its weights, an .npz of its inputs, "
        "and an activations.npz to compare it with",
    )
    parser.add_argument("--port", type=int, default=0, help="any free one by default")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args()
    try:
        server, address = serve(options.files, options.port)
    except (OSError, OverflowError, ValueError) as error:
        parser.exit(1, f"tilescope: {error}\n")
    print(f"{address}\nCtrl+C stops it.", flush=True)
    if not options.no_browser:
        webbrowser.open(address)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
