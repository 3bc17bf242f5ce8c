"""Finds Java and PDFBox, compiles this package's sources, and builds the program's command."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pdfprobe

_CLASSPATH_VARIABLE = "PDFPROBE_PDFBOX_CLASSPATH"
_JAVA_INSTALL_HINT = "run `apt-get install default-jdk-headless` or `brew install openjdk`"
_DEBIAN_JAR_DIRECTORY = Path("/usr/share/java")
_REQUIRED_JAR_NAMES = "pdfbox2.jar", "fontbox2.jar", "commons-logging.jar"
_OPTIONAL_JAR_NAMES = "bcprov.jar", "bcpkix.jar", "bcmail.jar", "bcutil.jar"
_SOURCE_PATHS = sorted(Path(__file__).parent.glob("*.java"))
_JVM_OPTIONS = (
    # These reduce the CPU time of a short run.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    # These keep the JVM's messages out of stdout, and its files out of the file system.
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-XX:+ErrorFileToStderr",
    "-Xlog:disable",
    "-Djava.awt.headless=true",
    # The default format has a timestamp.
    "-Djava.util.logging.SimpleFormatter.format=%4$s: %5$s%n",
)
# The rest of the memory limit is for the JVM's code, classes and stacks.
_HEAP_FRACTION = 0.75


def find_java() -> Path:
    """Return the path of `java`, with symbolic links resolved."""
    if path := shutil.which("java"):
        return Path(path).resolve()
    raise FileNotFoundError(f"java is not on the PATH; {_JAVA_INSTALL_HINT}")


def find_jars() -> list[Path]:
    """Return the JAR files in PDFPROBE_PDFBOX_CLASSPATH, or else those of Debian's packages."""
    if classpath := os.environ.get(_CLASSPATH_VARIABLE):
        paths = [Path(entry).absolute() for entry in classpath.split(os.pathsep) if entry]
    else:
        paths = [_DEBIAN_JAR_DIRECTORY / name for name in _REQUIRED_JAR_NAMES]
        paths += filter(Path.exists, (_DEBIAN_JAR_DIRECTORY / name for name in _OPTIONAL_JAR_NAMES))
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(
                f"{path} does not exist; run `apt-get install libpdfbox2-java`, "
                f"or set {_CLASSPATH_VARIABLE} to the JAR files of PDFBox 2"
            )
    return paths


def compute_fingerprint(java_path: Path, jar_paths: list[Path]) -> str:
    """Return a fingerprint of the Java runtime, `jar_paths` and this package's sources."""
    runtime_directory = java_path.parent.parent / "lib"
    return pdfprobe.fingerprint_of(
        java_path, runtime_directory / "modules", *jar_paths, *_SOURCE_PATHS
    )


def build_arguments(java_path: Path, jar_paths: list[Path], fingerprint: str) -> list[str]:
    """Return the arguments that start `Engine`, which is compiled once for each `fingerprint`."""
    class_directory = _create_cache_directory() / fingerprint
    if not class_directory.is_dir():
        _compile_sources(java_path, jar_paths, class_directory)
    return [
        *_JVM_OPTIONS,
        f"-Dpdfbox.fontcache={class_directory}",
        *("-cp", _join_classpath([class_directory, *jar_paths])),
        "Engine",
    ]


def _create_cache_directory() -> Path:
    """Return the directory for compiled classes: a temporary one if the user's is read-only."""
    try:
        cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        directory = cache_home.absolute() / "pdfprobe-pdfbox"
        directory.mkdir(parents=True, exist_ok=True)
    except OSError, RuntimeError:
        return Path(tempfile.mkdtemp())
    return directory if os.access(directory, os.W_OK) else Path(tempfile.mkdtemp())


def _compile_sources(java_path: Path, jar_paths: list[Path], class_directory: Path) -> None:
    with tempfile.TemporaryDirectory(dir=class_directory.parent) as build_directory:
        output_directory = Path(build_directory, "classes")
        command: list[str | Path] = [java_path, *_JVM_OPTIONS]
        # Debian's JRE has the compiler's module, but no `javac`.
        command += "-m", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none"
        command += "-cp", _join_classpath(jar_paths), "-d", output_directory, *_SOURCE_PATHS
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if result.returncode:
            cause = " ".join(result.stdout.decode(errors="replace").splitlines()[:2])
            raise RuntimeError(
                "cannot compile the adapter, which requires PDFBox 2 and Java 17 or later with "
                f"the module jdk.compiler; {_JAVA_INSTALL_HINT}. Java reported: {cause}"
            )
        try:
            output_directory.rename(class_directory)
        except OSError:
            if not class_directory.is_dir():  # Otherwise, a concurrent process has compiled them.
                raise


def get_heap_options() -> tuple[str, ...]:
    """Limit the heap, so that Java throws OutOfMemoryError before the JVM exceeds RLIMIT_DATA."""
    if sys.platform == "linux":
        import resource

        max_memory, _ = resource.getrlimit(resource.RLIMIT_DATA)
        if max_memory != resource.RLIM_INFINITY:
            return "-Xms32m", f"-Xmx{int(max_memory * _HEAP_FRACTION) >> 20}m"
    return ()


def _join_classpath(paths: list[Path]) -> str:
    return os.pathsep.join(map(str, paths))
