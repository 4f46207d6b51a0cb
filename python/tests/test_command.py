import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import parse_qs, urljoin, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

COMMAND = [sys.executable, "-m", "tilescope", "--no-browser"]
fetch = build_opener(ProxyHandler({})).open


def test_it_serves_the_page_and_only_the_files_that_are_named(tmp_path):
    for name in ["my 100% net.onnx", "my 100% net.onnx.data", "private.txt"]:
        (tmp_path / name).write_text(name)
    command = [*COMMAND, "my 100% net.onnx"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert urlsplit(address).hostname == "127.0.0.1"
            assert b"<tilescope-page>" in fetch(address).read()
            opened = [urljoin(address, path) for path in parse_qs(urlsplit(address).query)["open"]]
            assert [fetch(one).read() for one in opened] == [
                b"my 100% net.onnx",
                b"my 100% net.onnx.data",
            ]
            for beside in [address, opened[0]]:
                with pytest.raises(HTTPError, match="404"):
                    fetch(urljoin(beside, "private.txt"))
        finally:
            server.terminate()


def test_a_missing_file_is_named():
    ended = subprocess.run([*COMMAND, "absent.onnx"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (1, "tilescope: absent.onnx is not a file\n")
