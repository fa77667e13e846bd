"""Takes out of a conversation what nobody in it said, and what must not travel."""

import re

from devcontext.capture.readers.events import Event
from devcontext.records import secrets
from devcontext.records.text import with_lf

_WRAPPERS = (
    "devcontext-memory|system-reminder|hook_context|session_context|hook_prompt|user-prompt-submit-hook"
    "|command-(?:name|message|args)|local-command-\\w+|bash-(?:input|stdout|stderr)|ide_\\w+|task-notification"
    "|environment_context|user_instructions|turn_aborted|ADDITIONAL_METADATA|USER_SETTINGS_CHANGE|SYSTEM_MESSAGE"
)
# A wrapper that was cut short runs to the end.
_INJECTED = re.compile(rf"(?s)<({_WRAPPERS})(?:\s[^<>]*)?>.*?(?:</\1>|\Z)|</?untrusted_context>|\x1b\[[\d;]*[A-Za-z]")
# Our entries as a person pastes them, and the lines that a search of the work tree finds in memory files.
_RECALLED = re.compile(
    r"(?m)^- \[[\w.-]+\] \(\w+\) .*(?:\n  .*)*|^[^\s:]{0,300}?\.devcontext[/\\][^\s:]{1,300}[:-]\d*[:-]?.*"
)
_OUR_CALL = re.compile(r"""(?:^|[\s;&|(/\\"'])devcontext(?:\.exe)?["']? +[a-z-]|\.devcontext(?![\w-])""")
# Kept on each side of a cut until masking is done, so that no cut goes through a secret and hides it from the rules.
_MARGIN = 6_000


def is_ours(event: Event) -> bool:
    """Whether a tool call read or wrote our own memory."""
    return "devcontext" in event.tool.lower() or ("devcontext" in event.call and bool(_OUR_CALL.search(event.call)))


def stripped(text: str, most: int) -> str:
    """`text` without injected context, and small enough to hold. It is not yet masked."""
    if "<" in text or "\x1b" in text:
        text = _INJECTED.sub("", text)
    if "- [" in text or ".devcontext" in text:
        text = _RECALLED.sub("", text)
    return storable(with_lf(_ends(text, most + 2 * _MARGIN))).strip()


def storable(text: str) -> str:
    """A JSON escape can spell a NUL or half of a character pair, which no file of ours may hold."""
    return text.replace("\0", "").encode(errors="replace").decode()


def masked(text: str, most: int) -> str:
    """`text` without secrets, and with its middle left out if it is longer than `most`."""
    return _ends(secrets.mask(text, []), most)


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"
