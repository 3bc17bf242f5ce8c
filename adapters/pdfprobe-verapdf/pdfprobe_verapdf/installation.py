"""Finds veraPDF's jar file, and a JDK, and compiles the program against them."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

_INSTALL_HINT = (
    "run `micromamba install -c conda-forge verapdf` or `brew install verapdf`, "
    "and put its bin directory on the PATH"
)
_JAR_NAME = re.compile(r"(?:cli|greenfield-apps)-(\d[\w.-]*)\.jar")
# Relative to the directory of the `verapdf` script. Homebrew keeps the installation in `libexec`.
_JAR_DIRECTORIES = "bin", "../libexec/bin"
_COMPILER_OPTIONS = "-proc:none", "-J-Xmx96m", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1"


@dataclass(frozen=True, kw_only=True)
class Installation:
    version: str
    jar_path: Path
    java_path: Path


def find_installation() -> Installation:
    """Return the installation of the `verapdf` on the PATH. Raise if a part is missing."""
    script = shutil.which("verapdf")
    if not script:
        raise FileNotFoundError(f"verapdf is not on the PATH; {_INSTALL_HINT}")
    for directory in _JAR_DIRECTORIES:
        for jar_path in sorted((Path(script).resolve().parent / directory).glob("*.jar")):
            if match := _JAR_NAME.fullmatch(jar_path.name):
                java_path = _find_java(Path(script).parent)
                return Installation(version=match[1], jar_path=jar_path, java_path=java_path)
    raise FileNotFoundError(f"{script} has no bin/cli-VERSION.jar beside it; {_INSTALL_HINT}")


def compile_source(installation: Installation, source_path: Path, class_directory: Path) -> None:
    """Compile `source_path` into `class_directory`, unless another worker has done so."""
    if class_directory.is_dir():
        return
    output_directory = tempfile.mkdtemp(dir=class_directory.parent)
    command: list[str | Path] = [installation.java_path.with_stem("javac"), *_COMPILER_OPTIONS]
    command += "-classpath", installation.jar_path, "-d", output_directory, source_path
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        output = result.stderr or result.stdout
        raise OSError(f"javac failed with veraPDF {installation.version}: {output}")
    try:
        os.rename(output_directory, class_directory)
    except OSError:
        if not class_directory.is_dir():
            raise


def _find_java(script_directory: Path) -> Path:
    """Return the `java` of a JDK: that of veraPDF's environment, of JAVA_HOME, or on the PATH."""
    directories = [str(script_directory)]
    if java_home := os.environ.get("JAVA_HOME"):
        directories.append(os.path.join(java_home, "bin"))
    compiler = shutil.which("javac", path=os.pathsep.join([*directories, *os.get_exec_path()]))
    java = compiler and shutil.which("java", path=Path(compiler).resolve().parent)
    if not java:
        raise FileNotFoundError(
            "javac is not on the PATH; run `apt-get install default-jdk-headless` "
            "or `micromamba install -c conda-forge openjdk`"
        )
    return Path(java)
