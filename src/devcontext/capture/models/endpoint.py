"""Any server that speaks OpenAI's chat completions."""

import json
import os
import re
import time
import urllib.request
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from threading import Thread
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from devcontext.capture.models import faults
from devcontext.capture.readers.events import text_of
from devcontext.config import UserSettings

_LARGEST_REPLY = 2_000_000


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key to an address that the user never named."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Endpoint:
    def __init__(self, settings: UserSettings) -> None:
        self._settings = settings
        self._url = settings.capture_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._takes_schema = True

    def ask(self, prompt: str, schema: dict[str, Any], timeout: float) -> str:
        body: dict[str, Any] = {
            "model": self._settings.capture_model,
            "messages": [{"role": "user", "content": prompt}],
        }
        if self._takes_schema:
            shape = {"name": "memories", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        key = self._key()
        headers = {"Content-Type": "application/json", "User-Agent": "devcontext"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        request = urllib.request.Request(self._url, json.dumps(body).encode(), headers)
        reply: Future[bytes] = Future()

        def fetch() -> None:
            try:
                reply.set_result(self._send(request, key, timeout))
            except BaseException as error:
                reply.set_exception(error)

        # A socket's timeout starts again with each byte, so a server that trickles would never meet it.
        Thread(target=fetch, daemon=True).start()
        try:
            return text_of(json.loads(reply.result(timeout))["choices"][0]["message"]["content"])
        except TimeoutError:
            raise faults.TimedOut(timeout) from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise faults.Failed(f"{self._url} did not answer with a chat completion", "Check `capture_url`") from None

    def _key(self) -> str:
        for name in ("capture_url", "capture_model"):
            if not getattr(self._settings, name):
                raise faults.Unavailable(
                    f"The extractor openai needs `{name}`", f"Run `devcontext settings {name} VALUE`"
                )
        name = self._settings.capture_key_env
        key = os.environ.get(name, "").strip() if name else ""
        if name and not re.fullmatch(r"[!-~]+", key):
            raise faults.Unavailable(
                f"The environment variable {name} holds no API key", "Set it, or unset `capture_key_env`"
            )
        return key

    def _send(self, request: urllib.request.Request, key: str, timeout: float) -> bytes:
        is_local = urlsplit(self._url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if is_local else None))
        try:
            with opener.open(request, timeout=timeout) as response:
                return bytes(response.read(_LARGEST_REPLY))
        except HTTPError as error:
            with error:
                raise self._refusal(error, key) from None
        except URLError as error:
            raise faults.Unavailable(
                f"{self._url} cannot be reached ({error.reason})", "Start it, or check `capture_url`"
            ) from None
        except TimeoutError:
            raise
        except (OSError, HTTPException):
            raise faults.Busy(f"{self._url} broke off its answer") from None

    def _refusal(self, error: HTTPError, key: str) -> Exception:
        said = ""
        with suppress(OSError, HTTPException):
            said = error.read(4_000).decode(errors="replace")
        cause = f"{self._url} answered {error.code} {faults.brief(said.replace(key, '…') if key else said)}".strip()
        if error.code in (408, 429) or error.code >= 500:
            return faults.Busy(cause, _seconds(error.headers.get("Retry-After", "")))
        if error.code in (400, 413, 422):
            # Many local servers refuse a schema. The prompt describes the shape too.
            self._takes_schema = False
            return faults.Failed(cause, "Check `capture_model`")
        return faults.Unavailable(cause, "Check `capture_url`, `capture_model` and `capture_key_env`")


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", retry_after.strip()):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    return None
