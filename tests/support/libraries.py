'''A stub PDF library, available as releases on a local index, as checkouts and as git commits.

The engine `stub` is registered for any command that is run with `env=library.env`. Its library is
the package `stubpdf`, whose source is the adapter itself. Nothing here needs the network.

    library = StubLibrary(tmp_path)
    library.publish_release("1.0", make_library_source("one"))
    library.publish_release("2.0", """
        def text(pdf, options):
            yield "two"
    """)
    run_cli("diff", "stub==1.0", "stub==2.0", path, env=library.env)
'''

import base64
import contextlib
import functools
import http.server
import inspect
import os
import subprocess
import tarfile
import textwrap
import threading
from pathlib import Path

from support import write_file

_POLL_SECONDS = 0.02
_PLUGIN_SOURCE = """
    import pdfprobe

    @pdfprobe.hookimpl
    def pdfprobe_engines():
        return [pdfprobe.Engine("stub", "stub_adapter", "stubpdf", optional=("stubfonts",))]
"""


def make_library_source(text):
    """Return the source of a library that extracts `text` from every document."""
    return f"def text(pdf, options):\n    yield {text!r}\n"


def write_wheel(directory, name, version, files, requires=(), tag="py3-none-any"):
    """Write a wheel. A checkout's build backend embeds this function's source."""
    import zipfile

    dist_info = f"{name}-{version}.dist-info"
    requires_dist = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires_dist}"
    files = files | {
        f"{dist_info}/METADATA": metadata,
        f"{dist_info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{dist_info}/RECORD"] = "".join(
        f"{file},,\n" for file in [*files, f"{dist_info}/RECORD"]
    )
    with zipfile.ZipFile(f"{directory}/{name}-{version}-{tag}.whl", "w") as wheel:
        for file, content in files.items():
            wheel.writestr(file, content)
    return f"{name}-{version}-{tag}.whl"


_BUILD_BACKEND_SOURCE = """
def build_wheel(directory, *_, **__):
    source = open("stubpdf.py").read()
    compile(source, "stubpdf.py", "exec")
    open("build-artifact", "w").close()
    return write_wheel(directory, "stubpdf", "0.1", {"stubpdf.py": source})
"""


class StubLibrary:
    def __init__(self, directory):
        self.directory = Path(directory)
        self.index_directory = self.directory / "index"
        self.site = self.directory / "site"
        """The directory that acts as the user's environment."""
        self.index_directory.mkdir(parents=True)
        write_file(self.site / "stub_plugin.py", _PLUGIN_SOURCE)
        write_file(self.site / "stub_adapter.py", "from stubpdf import *")
        dist_info = self.site / "stub_plugin-1.dist-info"
        write_file(dist_info / "METADATA", "Metadata-Version: 2.1\nName: stub-plugin\nVersion: 1\n")
        write_file(dist_info / "entry_points.txt", "[pdfprobe]\ntoy = stub_plugin\n")
        # The values are empty, since the `env` of `run_cli` cannot remove a variable.
        pip_variables = [name for name in os.environ if name.startswith("PIP_")]
        self.env_without_index = dict.fromkeys(pip_variables, "") | {
            "PYTHONPATH": str(self.site),
            "PIP_CONFIG_FILE": os.devnull,
            "UV_NO_CONFIG": "1",
            "UV_CACHE_DIR": str(self.directory / "uv"),
        }
        """Registers the engine, and configures no index."""
        self.env = self.env_without_index | {"UV_DEFAULT_INDEX": self.index_directory.as_uri()}

    def publish_release(self, version, source="", *, name="stubpdf", module=None, **wheel_options):
        """Add a release to the index. `requires` and `tag` are passed to `write_wheel`."""
        project = self.index_directory / name
        project.mkdir(exist_ok=True)
        write_wheel(
            project,
            name,
            version,
            {f"{module or name}.py": textwrap.dedent(source)},
            **wheel_options,
        )
        self.write_project_page(name)

    def publish_source_archive(self, version, source=""):
        """Add a source archive to the index, and return a file path that its build creates."""
        root = self.write_checkout(source, f"stubpdf-{version}")
        build_marker = self.directory / f"built-{version}"
        backend = (root / "backend.py").read_text().replace('"0.1"', repr(version))
        write_file(root / "backend.py", f"open({str(build_marker)!r}, 'w').close()\n{backend}")
        (self.index_directory / "stubpdf").mkdir(exist_ok=True)
        with tarfile.open(self.index_directory / f"stubpdf/{root.name}.tar.gz", "w:gz") as archive:
            archive.add(root, root.name)
        self.write_project_page()
        return build_marker

    def write_project_page(self, name="stubpdf", yanked_versions=()):
        """List the files of the project `name` in its `index.html`."""
        project = self.index_directory / name
        links = []
        for file in project.glob(f"{name}-*"):
            attribute = " data-yanked" * (file.name.split("-")[1] in yanked_versions)
            links.append(f'<a href="{file.name}"{attribute}>{file.name}</a>\n')
        write_file(project / "index.html", "".join(links))

    def install_release(self, version, source="", *, name="stubpdf"):
        """Install a release in the user's environment, for the spec without a version."""
        write_file(self.site / f"{name}.py", source)
        dist_info = self.site / f"{name}-{version}.dist-info"
        write_file(
            dist_info / "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        write_file(dist_info / "RECORD", f"{name}.py,,\n")

    def write_checkout(self, source, name="checkout"):
        """Write a project, and return its directory. A syntax error in `source` fails the build."""
        root = self.directory / name
        build_system = 'requires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
        write_file(root / "pyproject.toml", f"[build-system]\n{build_system}\n")
        write_file(root / "backend.py", inspect.getsource(write_wheel) + _BUILD_BACKEND_SOURCE)
        write_file(root / "stubpdf.py", source)
        return root

    def commit_source(self, source, subject="Change", name="repository"):
        """Commit to the branch `main`, and return the hash."""
        root = self.write_checkout(source, name)
        run_git(root, "init", "--initial-branch=main")
        run_git(root, "add", "--all")
        run_git(root, "commit", "--allow-empty", "-m", subject)
        return run_git(root, "rev-parse", "HEAD")

    def get_git_spec(self, revision, name="repository"):
        return f"stub@git+{(self.directory / name).as_uri()}@{revision}"


def run_git(root, *arguments):
    identity_options = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    command = "git", "-C", root, *identity_options, "-c", "commit.gpgsign=false", *arguments
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@contextlib.contextmanager
def serve_index(directory, login=None, tls=None):
    """Serve `directory` on localhost, and yield `host:port`. `login` is `user:password`."""
    expected_header = login and "Basic " + base64.b64encode(login.encode()).decode()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            if not login or self.headers["Authorization"] == expected_header:
                return super().send_head()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="index"')
            return self.end_headers()

        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
