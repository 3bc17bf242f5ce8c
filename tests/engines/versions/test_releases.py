"""The listing of releases, for `NAME==latest` and `bisect`."""

import contextlib
import functools
import http.server
import json
import threading
from http import HTTPStatus

import pytest

from pdfprobe.commands.bisect.revisions import resolve_revision_range
from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.registry import Registry
from pdfprobe.engines.versions.resolver import resolve_version
from support import run_cli
from support.libraries import make_library_source
from support.versions import STUB_SPEC

JSON_TYPE = "application/vnd.pypi.simple.v1+json"
AUTHORIZATION = "Basic bWU6c2VjcmV0"  # me:secret
POLL_SECONDS = 0.02


class JsonIndexHandler(http.server.SimpleHTTPRequestHandler):
    """A private index that serves only JSON. `/moved/` redirects to it, and `/broken/` fails."""

    def do_GET(self):
        if self.headers["Authorization"] != AUTHORIZATION:
            self.send_error(HTTPStatus.UNAUTHORIZED)
        elif self.path.startswith("/broken/"):
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
        elif self.path.startswith("/moved/"):
            self.send_response(HTTPStatus.MOVED_PERMANENTLY)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
        elif not self.path.endswith("/"):
            super().do_GET()
        elif JSON_TYPE not in self.headers["Accept"]:
            self.send_error(HTTPStatus.NOT_ACCEPTABLE)
        else:
            self.send_project_page()

    def send_project_page(self):
        files = [
            {"filename": file.name, "url": file.name, "hashes": {}, "yanked": "-1.1-" in file.name}
            for file in self.server.project_directory.glob("*.whl")
        ]
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", JSON_TYPE)
        self.end_headers()
        page = {"meta": {"api-version": "1.0"}, "name": "stubpdf", "files": files}
        self.wfile.write(json.dumps(page).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve_json_index(library):
    handler = functools.partial(JsonIndexHandler, directory=library.index_directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.project_directory = library.index_directory / "stubpdf"
        threading.Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        try:
            yield f"http://me:secret@127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_latest_is_the_newest_final_release_that_is_not_yanked(library):
    for version in "1.9", "1.10", "1.11", "2.0rc1":
        library.publish_release(version)
    library.write_project_page(yanked_versions=["1.11"])
    adapter_spec = resolve_version(STUB_SPEC, "==", "latest")
    assert (adapter_spec.name, adapter_spec.spec) == ("stub-1.10", "stub==1.10")
    library.publish_release("2.0")
    assert resolve_version(STUB_SPEC, "==", "latest").name == "stub-2.0"
    revision_range = resolve_revision_range("stub==1.9", "stub==latest", Registry())
    assert [entry.name for entry in revision_range.revisions] == ["1.9", "1.10", "1.11", "2.0"]


def test_latest_does_not_fall_back_to_an_older_release(library):
    library.publish_release("1.0")
    library.publish_release("2.0", tag="cp27-none-win32")
    with pytest.raises(UsageError, match=r"cannot install stub==2\.0"):
        resolve_version(STUB_SPEC, "==", "latest")


def test_bisect_traces_a_yanked_release_on_a_redirected_json_index(library, monkeypatch):
    for version, text in ("1.0", "one"), ("1.1", "two"), ("1.2", "two"):
        library.publish_release(version, make_library_source(text))
    with serve_json_index(library) as url:
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{url}/moved")
        result = run_cli("bisect", "stub==1.0", "stub==1.2", "a.pdf", "-d", "text", expected_code=0)
    assert "first in 1.1 [yanked] (not in 1.0)" in result.out


def test_a_failing_index_is_not_treated_as_empty(library, monkeypatch):
    library.publish_release("1.0")
    with serve_json_index(library) as url:
        monkeypatch.setenv("UV_INDEX", f"{url}/broken")
        with pytest.raises(UsageError, match="503") as raised:
            resolve_version(STUB_SPEC, "==", "latest")
    assert "secret" not in str(raised.value)
