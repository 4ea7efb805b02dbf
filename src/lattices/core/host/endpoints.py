"""The language or vision model that the person has configured: an OpenAI-compatible or Anthropic endpoint."""

import base64
import json
from typing import Annotated, Any, Literal

import msgspec

from lattices.core.api import LatticesError, Service
from lattices.core.host.login import Login
from lattices.core.host.posting import NotPosted, post
from lattices.core.host.settings import Setting, Settings

Url = Annotated[str, msgspec.Meta(pattern="^(https?://[^ ]+)?$")]
URL = Setting[str]("model.url", Url, "", "A model's API, up to and with its /v1. Pictures and questions go there.")
NAME = Setting[str]("model.name", str, "", "The model to ask at model.url.")
API = Setting[Literal["openai", "anthropic"]]("model.api", Literal["openai", "anthropic"], "openai", "Its protocol.")
KEY = Setting[str]("model.keyVariable", str, "", "The variable in your login environment that holds its key, if any.")
_PATIENCE = 120


class Endpoint(Service):
    def __init__(self, settings: Settings, login: Login) -> None:
        self._settings = settings
        self._login = login

    @property
    def configured(self) -> bool:
        return bool(self._settings.get(URL) and self._settings.get(NAME))

    def require(self) -> None:
        if not self.configured:
            hint = f"The person sets {URL.name} and {NAME.name}, and if need be {API.name} and {KEY.name}."
            raise LatticesError("model_not_configured", "No vision or language model is configured.", hint)

    async def ask(self, prompt: str, png: bytes | None = None) -> str:
        self.require()
        get = self._settings.get
        key = await key_in(get(KEY), self._login)
        anthropic = get(API) == "anthropic"
        content = [*([_picture(png, anthropic)] if png else []), {"type": "text", "text": prompt}]
        body: dict[str, Any] = {"model": get(NAME), "messages": [{"role": "user", "content": content}]}
        if anthropic:
            path, headers = "messages", {"anthropic-version": "2023-06-01", "x-api-key": key}
            body["max_tokens"] = 4096
        else:
            path, headers = "chat/completions", {"Authorization": f"Bearer {key}"} if key else {}
        try:
            answer = json.loads(await post(f"{get(URL).rstrip('/')}/{path}", headers, body, _PATIENCE))
            if anthropic:
                return "".join(each.get("text", "") for each in answer["content"])
            return str(answer["choices"][0]["message"]["content"] or "")
        except NotPosted as why:
            raise _failed(str(why)) from None
        except ValueError:
            raise _failed("its answer is not JSON") from None
        except (LookupError, TypeError, AttributeError):
            raise _failed(f"its answer is not in the {get(API)} form") from None


async def key_in(variable: str, login: Login, restart: str = "lattices daemon stop") -> str:
    """The key that a variable of the login environment holds. None is needed when no variable is named."""
    key = (await login.environment()).get(variable, "") if variable else ""
    if variable and not key:
        hint = f"Export it in your login shell's profile, then run `{restart}`."
        raise LatticesError("model_not_configured", f"The variable {variable} holds no key.", hint)
    return key


def _picture(png: bytes, anthropic: bool) -> dict[str, Any]:
    data = base64.b64encode(png).decode()
    if anthropic:
        return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}


def _failed(why: str) -> LatticesError:
    return LatticesError("model_failed", f"The model could not be asked: {why}.", "Check the model.* settings.")
