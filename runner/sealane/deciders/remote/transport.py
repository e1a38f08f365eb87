"""The HTTP transport to one endpoint.

Replies are read whole and have a bounded size, and no request goes to any other host.
"""

import contextlib
import ipaddress
import re
import ssl
import urllib.request

import httpx

from sealane.base.errors import InputError

MAX_REPLY_BYTES = 16 * 2**20
_MOST_REDIRECTS = 3
# Cookies are dropped with the rest, since they would make one case's reply depend on another's.
_KEPT_HEADERS = ("content-type", "location", "retry-after", "retry-after-ms")


class Oversized(httpx.RequestError):
    """The reply is past its size limit."""


class Transport(httpx.AsyncBaseTransport):
    """The connections to one endpoint. Each request has a pool of its own, since a shared one is quadratic."""

    def __init__(self, address: str, connect_seconds: float) -> None:
        self._connect_seconds = connect_seconds
        try:
            url = httpx.URL(address)
            self._proxy = proxy_for(url)
            # Loading the certificates takes longer than many requests. The bare context trusts nobody.
            self._tls = (
                httpx.create_ssl_context()
                if url.scheme == "https"
                else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            )
            self._idle = [self._new_pool()]
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            # The error's own text may quote a proxy's password.
            raise InputError(
                f"cannot set up a connection to {address} ({type(error).__name__}). Check the address, and the "
                "variables HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
            ) from None

    def _new_pool(self) -> httpx.AsyncHTTPTransport:
        return httpx.AsyncHTTPTransport(verify=self._tls, proxy=self._proxy)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        request.extensions["timeout"] = {
            "connect": self._connect_seconds
        }  # The caller keeps the whole deadline.
        pool = self._idle.pop() if self._idle else self._new_pool()
        try:
            response = await _exchange(pool, request)
            for _ in range(_MOST_REDIRECTS):
                if not (target := _same_origin_redirect(request.url, response)):
                    break
                request.url = target
                response = await _exchange(pool, request)
        except BaseException:
            await pool.aclose()
            raise
        self._idle.append(pool)
        return response

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()


async def _exchange(pool: httpx.AsyncHTTPTransport, request: httpx.Request) -> httpx.Response:
    response = await pool.handle_async_request(request)
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise Oversized(f"the reply is larger than {MAX_REPLY_BYTES // 2**20} MiB")
    headers = [
        (name, value) for name, value in response.headers.raw if name.lower().decode() in _KEPT_HEADERS
    ]
    whole = httpx.Response(response.status_code, headers=headers, content=_as_utf8(bytes(body), response))
    whole.encoding = "utf-8"
    return whole


def _as_utf8(body: bytes, response: httpx.Response) -> bytes:
    """Bytes that do not fit the declared charset are left alone, for the reader to refuse."""
    with contextlib.suppress(LookupError, ValueError):
        return body.decode(response.charset_encoding or "utf-8").encode()
    return body


def _same_origin_redirect(url: httpx.URL, response: httpx.Response) -> httpx.URL | None:
    """Only 307 and 308 keep the method and the body."""
    if response.status_code in (307, 308) and "location" in response.headers:
        with contextlib.suppress(httpx.InvalidURL, ValueError):
            target = url.join(response.headers["location"])
            if (target.scheme, target.netloc) == (url.scheme, url.netloc):
                return target
    return None


def proxy_for(url: httpx.URL) -> str | None:
    """The environment's proxy. It never applies to this machine, whose traffic must not leave it."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_this_machine(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    if any(_is_in_range(url.host, entry) for entry in re.split(r"[,\s]+", proxies.get("no", ""))):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_in_range(host: str, entry: str) -> bool:
    """urllib knows names alone, while curl and requests also take NO_PROXY=10.0.0.0/8."""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(re.sub(r"[\[\]]", "", entry), strict=False)
    except ValueError:
        return False


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
