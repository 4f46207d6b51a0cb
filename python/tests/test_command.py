import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import parse_qs, urljoin, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

COMMAND = [sys.executable, "-m", "tilescope", "--no-browser"]
fetch = build_opener(ProxyHandler({})).open


def field(tag, *parts):
    body = b"".join(parts)
    return bytes([tag << 3 | 2, len(body)]) + body


def model_naming(*files):
    """An ONNX model with a weight in each of these files."""
    entries = [field(13, field(1, b"location"), field(2, name.encode())) for name in files]
    return field(7, *(field(5, entry, b"\x70\x01") for entry in entries))


def test_it_serves_the_page_and_only_the_files_that_are_named(tmp_path):
    model = model_naming("parts/weights.bin", "absent.bin", "../outside.bin")
    (tmp_path / "net" / "parts").mkdir(parents=True)
    (tmp_path / "net" / "my 100% net.onnx").write_bytes(model)
    for name in ["net/parts/weights.bin", "net/private.txt", "outside.bin"]:
        (tmp_path / name).write_text(name)
    command = [*COMMAND, "net/my 100% net.onnx"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert urlsplit(address).hostname == "127.0.0.1"
            assert b"<tilescope-page>" in fetch(address).read()
            opened = [urljoin(address, path) for path in parse_qs(urlsplit(address).query)["open"]]
            assert [fetch(one).read() for one in opened] == [model, b"net/parts/weights.bin"]
            for beside in [address, opened[0]]:
                with pytest.raises(HTTPError, match="404"):
                    fetch(urljoin(beside, "private.txt"))
        finally:
            server.terminate()


def test_a_missing_file_is_named():
    ended = subprocess.run([*COMMAND, "absent.onnx"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (1, "tilescope: absent.onnx is not a file\n")
