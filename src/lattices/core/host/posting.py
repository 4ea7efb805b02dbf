"""Posting JSON to an address that the person has configured."""

import asyncio
import json
from collections.abc import Mapping

_LONGEST_ANSWER = 4 << 20


class NotPosted(Exception):
    """Its text is a clause that says why, and leaves out the address, which may be a secret."""


async def post(url: str, headers: Mapping[str, str], body: object, timeout: float) -> bytes:
    return await asyncio.to_thread(_post, url, headers, body, timeout)


def _post(url: str, headers: Mapping[str, str], body: object, timeout: float) -> bytes:
    import http.client
    import urllib.error
    import urllib.request

    try:
        request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        for name, value in headers.items():
            request.add_unredirected_header(name, value)  # a redirect must not carry the key elsewhere
        with urllib.request.urlopen(request, timeout=timeout) as response:
            if response.url != url:  # which was followed without the body
                raise NotPosted("it redirects to another address")
            return bytes(response.read(_LONGEST_ANSWER))
    except urllib.error.HTTPError as error:
        raise NotPosted(f"it answered {error.code} {error.reason}") from None
    except (OSError, http.client.HTTPException) as error:
        raise NotPosted(str(getattr(error, "reason", error))) from None
    except ValueError:
        raise NotPosted("its address or key is malformed") from None
