"""The HTTP server behind a listener."""

import logging
from collections.abc import Awaitable, Callable

from aiohttp import web

log = logging.getLogger(__name__)
# aiohttp logs a trace, with the bytes, for each request that is not HTTP.
_unlogged = logging.Logger("aiohttp", logging.CRITICAL)


def http_server(respond: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]) -> web.Server:
    """A handler is cancelled when its client goes."""

    async def logged(request: web.BaseRequest) -> web.StreamResponse:
        try:
            return await respond(request)
        except (ConnectionError, web.HTTPException):
            raise
        except Exception:
            log.exception("A request could not be answered")
            raise

    return web.Server(logged, handler_cancellation=True, auto_decompress=False, access_log=None, logger=_unlogged)
