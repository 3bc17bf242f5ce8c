"""Every way to configure an index applies both to uv and to the listing of releases."""

import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pdfprobe.core.errors import UsageError
from pdfprobe.engines.versions.releases import list_releases
from pdfprobe.engines.versions.resolver import resolve_version
from support import write_file
from support.libraries import StubLibrary, serve_index
from support.versions import STUB_SPEC

PIP_CASES = {
    "pip variable": ({"PIP_INDEX_URL": "{index}"}, ""),
    "pip extra": ({"PIP_INDEX_URL": "{empty}", "PIP_EXTRA_INDEX_URL": "{empty} {index}"}, ""),
    "pip links": (
        {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "missing stub_library/index/stubpdf"},
        "",
    ),
    "pip file": ({}, "\ufeff[global]\r\nindex_url = {empty}\r\n[install]\r\nindex-url = {index} "),
    "pip lines": ({}, "[global]\nindex-url = {empty}\nextra-index-url =\n  {empty}\n  {index}"),
    "pip CR line endings": (
        {"PIP_NO_INDEX": "1"},
        "[global]\rfind-links = stub_library/index/stubpdf\r",
    ),
    "variable over file": ({"PIP_INDEX_URL": "{index}"}, "[install]\nindex-url = {empty}"),
    "uv over pip": ({"UV_INDEX_URL": "{index}", "PIP_INDEX_URL": "{empty}"}, ""),
}


@pytest.fixture
def library(working_directory, monkeypatch):
    library = StubLibrary(working_directory / "stub_library")
    library.publish_release("1.0")
    library.publish_release("1.10")
    library.publish_release("1.2", tag="cp27-none-win32")
    for name, value in library.env_without_index.items():
        monkeypatch.setenv(name, value)
    (working_directory / "empty").mkdir()
    return library


def assert_index_is_used():
    assert [str(release.version) for release in list_releases("StubPDF")] == ["1.0", "1.2", "1.10"]
    assert resolve_version(STUB_SPEC, "==", "1.0").name == "stub-1.0"


@pytest.mark.parametrize(("variables", "pip_config"), PIP_CASES.values(), ids=PIP_CASES)
def test_pip_settings_select_the_index(
    library, working_directory, monkeypatch, variables, pip_config
):
    urls = {
        "index": library.index_directory.as_uri(),
        "empty": (working_directory / "empty").as_uri(),
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(**urls))
    if pip_config:
        monkeypatch.setenv(
            "PIP_CONFIG_FILE", str(write_file("pip.conf", pip_config.format(**urls).encode()))
        )
    assert_index_is_used()


def test_a_named_project_index_uses_its_credentials(library, monkeypatch):
    monkeypatch.delenv("UV_NO_CONFIG")
    monkeypatch.setenv("UV_INDEX_PRIVATE_INDEX_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_PRIVATE_INDEX_PASSWORD", "p@ss/word")
    with serve_index(library.index_directory, login="me:p@ss/word") as host:
        index = f'[[tool.uv.index]]\nname = "private-index"\nurl = "http://{host}"\ndefault = true'
        write_file("pyproject.toml", index)
        assert_index_is_used()


@pytest.mark.parametrize("setting", ['index = "a"', "index = [{}]", "find-links = 1", "pip = 1"])
def test_an_invalid_uv_setting_is_reported_by_name(library, monkeypatch, setting):
    monkeypatch.setenv("UV_CONFIG_FILE", str(write_file("uv.toml", setting)))
    with pytest.raises(UsageError, match=rf"uv\.toml: .*\$\.{setting.split()[0]}"):
        resolve_version(STUB_SPEC, "==", "1.0")


def test_a_private_ca_and_netrc_credentials_are_used(library, monkeypatch):
    with serve_index(library.index_directory, login="me:secret", tls=create_tls_context()) as host:
        monkeypatch.setenv("PIP_INDEX_URL", f"https://{host}")
        monkeypatch.setenv(
            "NETRC", str(write_file("netrc", "machine 127.0.0.1 login me password secret"))
        )
        with pytest.raises(UsageError, match="CERTIFICATE_VERIFY_FAILED"):
            list_releases("stubpdf")
        monkeypatch.setenv("PIP_CERT", "authority.pem")
        assert_index_is_used()


def test_a_rejected_login_is_reported_without_the_password(library, monkeypatch):
    with serve_index(library.index_directory, login="me:secret") as host:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:wr0ng@{host}")
        for operation in (
            lambda: list_releases("stubpdf"),
            lambda: resolve_version(STUB_SPEC, "==", "1.0"),
        ):
            with pytest.raises(UsageError, match="401") as raised:
                operation()
            assert "wr0ng" not in str(raised.value)


def create_tls_context():
    """Return a server's TLS context, and write its CA certificate to `authority.pem`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    day, pem = datetime.timedelta(1), serialization.Encoding.PEM

    def make_certificate(name, *extensions):
        names = (
            x509.Name.from_rfc4514_string(f"CN={common_name}")
            for common_name in ("authority", name)
        )
        builder = x509.CertificateBuilder(*names, key.public_key(), 1, now - day, now + day)
        for extension in extensions:
            builder = builder.add_extension(extension, critical=name == "authority")
        # Python requires these from 3.13 on.
        for identifier in (
            x509.SubjectKeyIdentifier.from_public_key,
            x509.AuthorityKeyIdentifier.from_issuer_public_key,
        ):
            builder = builder.add_extension(identifier(key.public_key()), critical=False)
        return builder.sign(key, hashes.SHA256()).public_bytes(pem)

    flag_count, key_cert_sign_index = 9, 5
    key_usage = x509.KeyUsage(*(index == key_cert_sign_index for index in range(flag_count)))
    write_file(
        "authority.pem", make_certificate("authority", x509.BasicConstraints(True, None), key_usage)
    )
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private_key_pem = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(
        write_file("server.pem", make_certificate("server", address) + private_key_pem)
    )
    return context
