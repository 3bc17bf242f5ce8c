"""Reads one index with unearth, under the connection settings that uv gets."""

import os
import re
import ssl
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx2
from unearth import Link
from unearth.auth import MultiDomainBasicAuth
from unearth.collector import (
    IndexPage,
    parse_html_page,
    parse_json_response,
)
from unearth.utils import get_netrc_auth

from pdfprobe.engines.versions.index_model import Index
from pdfprobe.engines.versions.programs import VersionUnavailableError, redact_credentials
from pdfprobe.engines.versions.uv_settings import is_true

_TIMEOUT_SECONDS = 60
_JSON_TYPE = "application/vnd.pypi.simple.v1+json"
_ACCEPTED_TYPES = f"{_JSON_TYPE}, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
_BARE_YANKED_ATTRIBUTE = re.compile(rb"(?<=\s)data-yanked(?=[\s/>])(?!\s*=)")
# An index that lacks the package returns 404, or 403 if it is a storage bucket.
_ABSENT_STATUSES = HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN


def list_links(index: Index, name: str, variables: Mapping[str, str]) -> list[Link]:
    """Return the files that `index` lists for the distribution `name`, and possibly others."""
    url = index.url if index.is_flat else f"{index.url.rstrip('/')}/{name}/"
    variables = {**os.environ, **variables}
    try:
        if urlsplit(url).scheme == "file":
            return _list_local_links(Path.from_uri(url), is_flat=index.is_flat)
        if is_true(variables.get("UV_OFFLINE", "")):
            raise ValueError("uv's `offline` setting is on")
        return _list_remote_links(url, variables)
    except (OSError, ValueError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        message = f"cannot list the releases at {url} ({error})"
        raise VersionUnavailableError(redact_credentials(message)) from None


def _list_local_links(path: Path, *, is_flat: bool) -> list[Link]:
    if path.is_dir() and is_flat:
        return list(map(Link.from_path, path.iterdir()))
    page_path = path / "index.html" if path.is_dir() else path
    if not page_path.exists():
        return []
    page = IndexPage(Link.from_path(page_path), page_path.read_bytes(), None, "text/html")
    return _parse_page(page)


def _list_remote_links(url: str, variables: Mapping[str, str]) -> list[Link]:
    # unearth's own collector treats an HTTP error as an empty index, which would hide releases.
    with _create_client(url, variables) as client:
        response = client.get(url, headers={"Accept": _ACCEPTED_TYPES})
    if response.status_code in _ABSENT_STATUSES:
        return []
    if not response.is_success:
        raise ValueError(f"HTTP {response.status_code} {response.reason_phrase}")
    content_type = response.headers.get("Content-Type", "").lower()
    page = IndexPage(Link(str(response.url)), response.content, response.encoding, content_type)
    return _parse_page(page)


def _parse_page(page: IndexPage) -> list[Link]:
    if not page.content_type.startswith(_JSON_TYPE):
        # PEP 592 allows the attribute without a value, which unearth reads as absent.
        content = _BARE_YANKED_ATTRIBUTE.sub(b'data-yanked=""', page.content)
        return list(parse_html_page(page._replace(content=content)))
    try:
        return list(parse_json_response(page))
    except AttributeError, TypeError:
        raise ValueError("the response is not a project page") from None


def _create_client(url: str, variables: Mapping[str, str]) -> httpx2.Client:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    context = ssl.create_default_context(cafile=variables.get("SSL_CERT_FILE") or None)
    if client_certificate := variables.get("SSL_CLIENT_CERT"):
        context.load_cert_chain(client_certificate)
    insecure_hosts = {
        entry.rpartition("://")[2].rstrip("/")
        for entry in variables.get("UV_INSECURE_HOST", "").split()
    }
    if {host, parts.hostname, "*"} & insecure_hosts:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    uses_keyring = variables.get("UV_KEYRING_PROVIDER") == "subprocess"
    return httpx2.Client(
        auth=MultiDomainBasicAuth(prompting=False, index_urls=[url]) if uses_keyring else None,
        event_hooks={"request": [_add_netrc_credentials]},
        follow_redirects=True,
        proxy=_select_proxy(parts.scheme, host, variables),
        timeout=_TIMEOUT_SECONDS,
        trust_env=False,
        verify=context,
    )


def _select_proxy(scheme: str, host: str, variables: Mapping[str, str]) -> str | None:
    proxies = {
        key: variables.get(f"{key}_proxy") or variables.get(f"{key.upper()}_PROXY")
        for key in (scheme, "all", "no")
    }
    proxy = proxies[scheme] or proxies["all"]
    if not proxy or proxy_bypass_environment(host, {"no": proxies["no"] or ""}):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _add_netrc_credentials(request: httpx2.Request) -> None:
    """Authenticate `request` from `.netrc`. A hook also runs after a redirect to another host."""
    if "Authorization" not in request.headers and (login := get_netrc_auth(str(request.url))):
        next(httpx2.BasicAuth(*login).auth_flow(request))
