"""Reaching OpenAI from a home or a company's network."""

import ssl

import httpx
import truststore

from nova_core.api import ProviderError
from nova_provider_openai.client import http_client
from nova_provider_openai.options import is_loopback

PROXY_ADVICE = (
    "Behind a company proxy, set HTTPS_PROXY to its address, as in"
    " http://USER:PASSWORD@HOST:PORT. If the proxy blocks OpenAI, use `--provider paste`."
)


def connect(url: str, patience: float) -> httpx.Client:
    """The system's certificates count, so a company's own root does as it does in a browser."""
    trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return http_client(url, patience, direct=is_loopback(url), verify=trusted)


def unreachable(url: str, error: httpx.HTTPError) -> ProviderError:
    if isinstance(error, httpx.ProxyError):
        text = f"A proxy refused the connection to {url}: {error}. {PROXY_ADVICE}"
    elif "certificate" in str(error).lower():
        text = (
            f"This computer doesn't trust the certificate of {url}. If a company proxy inspects"
            " your traffic, have its root certificate installed in the system's store."
        )
    else:
        cause = str(error).rstrip(".") or "no answer"
        text = f"Can't reach {url}: {cause}. Check your connection. {PROXY_ADVICE}"
    return ProviderError(text, delivered=False)
