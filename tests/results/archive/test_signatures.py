import subprocess
from pathlib import Path

import pytest

from pdfprobe import UsageError
from pdfprobe.commands.audit import audit_archive
from pdfprobe.results.archive.chain import make_archive_link
from support import get_usage_error, write_file
from support.archives import update_checksums
from support.stored_runs import make_run, store_run

SIGNERS = Path("allowed_signers")


def generate_key(name, passphrase=""):
    command = ["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", name]
    subprocess.run(command, check=True)


@pytest.fixture(autouse=True)
def keys(working_directory):
    generate_key("own")
    generate_key("other")
    write_file(SIGNERS, f"archivist {Path('own.pub').read_text()}")


def store_chain(*key_names):
    """Write an archive for each key name, unsigned for None, and return the newest."""
    previous = None
    for index, name in enumerate(key_names):
        path = Path(str(index))
        link = previous and make_archive_link(previous, path)
        results = make_run(previous=link, is_signed=bool(name))
        previous = store_run(path, results, name and Path(name))
    return previous


def get_problems(archive, **options):
    return "\n".join(audit_archive(archive, (), None, **options).problems)


@pytest.mark.parametrize(
    ("key_names", "expected_problem"),
    [
        ((None, "own", "own"), ""),
        (("other",), "0/SHA256SUMS.sig: signed by a key that allowed_signers does not allow"),
        (("other", "own"), "0/SHA256SUMS.sig: signed by a key that allowed_signers does not allow"),
        ((None,), "0/SHA256SUMS.sig: missing, but --allowed-signers requires a signed archive"),
        (("own", None, "own"), "1/SHA256SUMS.sig: missing, but an earlier archive is signed"),
    ],
)
def test_allowed_signers_checks_the_chain(key_names, expected_problem):
    archive = store_chain(*key_names)
    assert get_problems(archive) == ""
    assert get_problems(archive, allowed_signers=SIGNERS) == expected_problem


def test_archive_that_was_rewritten_with_its_checksums_fails():
    archive = store_chain("own")
    digest = audit_archive(archive, (), None).digest
    assert get_problems(archive, digest=digest.upper()) == ""
    write_file(archive / "run.json", (archive / "run.json").read_bytes() + b"\n")
    update_checksums(archive)
    assert "not a signature of SHA256SUMS" in get_problems(archive)
    assert "not that of --digest" in get_problems(archive, digest=digest)
    (archive / "SHA256SUMS.sig").unlink()
    assert "states that the run was signed" in get_problems(archive)


@pytest.mark.parametrize("options", [{"digest": ""}, {"allowed_signers": Path("absent")}])
def test_invalid_audit_option_is_a_usage_error(options):
    with pytest.raises(UsageError):
        get_problems(store_chain(None), **options)


def test_public_key_file_is_not_an_allowed_signers_file():
    with pytest.raises(UsageError, match="no line has a name and then a public key"):
        get_problems(store_chain("own"), allowed_signers=Path("own.pub"))


def test_error_for_a_directory_of_archives_names_one_of_them():
    store_chain(None, None)
    assert "pass one of the archives in it, such as 1" in get_usage_error("report", ".")


@pytest.mark.parametrize(("key", "reason"), [("absent", "No such file"), ("locked", "ssh-agent")])
def test_key_that_cannot_sign_stops_the_sweep(key, reason):
    generate_key("locked", passphrase="secret phrase")
    error = get_usage_error("sweep", "-d", "text", "--out", "out", "--sign-key", key)
    assert f"--sign-key {key} cannot sign" in error and reason in error
    assert not list(Path().glob("out*"))
