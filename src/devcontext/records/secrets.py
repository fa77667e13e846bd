"""Finds credentials in text and masks them. A finding holds its kind and place, never the secret."""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple


class Finding(NamedTuple):
    kind: str
    start: int
    end: int


def _entropy(text: str) -> float:
    return -sum(count / len(text) * math.log2(count / len(text)) for count in Counter(text).values())


def _is_filled_in(value: str) -> bool:
    """False for what documentation shows in a secret's place: `$TOKEN`, `<key>`, `xxxx`, `your-key-here`."""
    return not re.search(r"(?i)^[$%<{\[(*]|^(.)\1*$|x{5}|\*{3}|\.{3}|…|redacted|placeholder|^your[-_]", value)


def _looks_generated(value: str) -> bool:
    return _is_filled_in(value) and _entropy(value) >= 3 and not re.fullmatch(r"[a-z_-]+|[A-Z_-]+", value)


def _is_assigned_secret(value: str) -> bool:
    is_code = re.fullmatch(r"[A-Za-z_]+\d{0,3}(?:(?:[./:_-]+|->)[A-Za-z_]+\d{0,3})+|[A-Za-z_]+|[\d.:-]+|.*\(.*", value)
    # A header's `path#token: scheme1:value` is a fingerprint.
    is_reference = re.match(r"[a-z]+\d:|\w+://|[~.]*/[\w.-]+/", value)
    if re.fullmatch(r"[A-Za-z]{20,}", value):
        return len(re.findall(r"[a-z][A-Z]", value)) > len(value) / 6
    return _is_filled_in(value) and not is_code and not is_reference


def _is_quoted_secret(value: str) -> bool:
    return _is_filled_in(value) and not re.fullmatch(r"[A-Z_]+|[a-z]+|[a-z]+\d:.*", value)


class _Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # Lower-case text that must occur, so that most rules are never compiled or run.
    pattern: str  # Group 1, where there is one, is the secret; otherwise the whole match is.
    accept: Callable[[str], bool] = _looks_generated


_NAMED = r"(?i)(?:pass(?:word|wd|phrase)|[_-]pass|secret|token|credentials?|(?:api|access|secret|private|auth|account|signing|encryption)[ _-]?key)(?:[_-](?:key|base|id))?"  # noqa: E501
_NAME_HINTS = ("pass", "secret", "token", "credential", "key")
_RULES = (
    _Rule(
        "private-key",
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?:(?!-----)[\s\S]){20,}+-----END [A-Z0-9 ]*-----"
        r"|(?:(?:\s|\\n)++[\w+/=]{16,})+)",
        bool,
    ),
    _Rule("aws-key", ("akia", "asia", "abia", "acca"), r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b", _is_filled_in),
    _Rule("github-token", ("gh", "github_pat_"), r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})", _is_filled_in),
    _Rule("gitlab-token", ("gl",), r"\bgl(?:pat|dt|rt|ptt|cbt|ft|oas|agent)-[\w.-]{19,}[\w-]"),
    _Rule("slack-token", ("xox", "xapp-"), r"\b(?:xox[abeoprs]|xapp)-\d[\w-]{10,}"),
    _Rule("slack-webhook", ("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})"),
    _Rule("discord-webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    _Rule("stripe-key", ("_live_", "_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _Rule("model-api-key", ("sk-",), r"(?<![\w-])sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    _Rule("google-key", ("aiza", "gocspx-", "ya29."), r"\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,})"),
    _Rule("npm-token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}\b"),
    _Rule("pypi-token", ("pypi-age",), r"\bpypi-AgE[\w-]{50,}"),
    _Rule("sendgrid-key", ("sg.",), r"\bSG\.[\w-]{16,}\.[\w-]{30,}"),
    _Rule("twilio-key", ("sk",), r"\bSK[0-9a-f]{32}\b"),
    _Rule("mailchimp-key", ("-us",), r"\b[0-9a-f]{32}-us\d\d?\b"),
    _Rule("telegram-token", (":aa",), r"(?<!\d)\d{8,10}:AA[\w-]{32,}"),
    _Rule("age-key", ("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _Rule(
        "api-token",
        ("_", "dapi", "hvs.", "pmak-", "dp.pt.", "sq0", "atatt", "xai-", "pplx-", "key-"),
        r"\b(?:(?:hf|do[opr]_v1|shp(?:at|ca|pa|ss)|lin_api|gsk|r8|glsa|glc|sntry[su]|dckr_pat|sbp|ntn|rubygems)_"
        r"|dapi|hvs\.|PMAK-|dp\.pt\.|sq0(?:atp|csp)-|ATATT|xai-|pplx-|key-(?=[0-9a-f]{32}))(?=[\w-]{0,40}\d)[\w=-]{22,}",
        lambda value: _looks_generated(value) and re.search(r"[A-Za-z0-9]{12}", value) is not None,
    ),
    _Rule("jwt", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.ey[\w-]{8,}+\.[\w-]{8,}"),
    _Rule("password", ("://",), r"://[^\s:/@]*+:([^\s/]{1,200})@[\w\[]", _is_filled_in),
    _Rule("bearer-token", ("bearer ", "basic "), r"(?i)(?:\bbearer|authorization\W{1,4}basic) ([\w.~+/-]{16,}=*)"),
    _Rule(
        "secret",
        _NAME_HINTS,
        _NAMED + r"""\\?["']? ?(?:[:=]|:=|=>) ?\\?["']([^\s"'\\]{6,})\\?["']""",
        _is_quoted_secret,
    ),
    _Rule(
        "secret",
        _NAME_HINTS,
        _NAMED + r"""(?: ?[:=] ?| is )`?([^\s"'`,;\\]{5,}[^\s"'`,;.:)\]\\])""",
        _is_assigned_secret,
    ),
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def find(text: str) -> list[Finding]:
    """Secrets in the order they occur. Where two rules overlap, the earlier rule names the finding."""
    lowered = text.lower()
    found: list[Finding] = []
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            for match in _compiled(rule.pattern).finditer(text):
                group = match.lastindex or 0
                if rule.accept(match[group]):
                    found.append(Finding(rule.kind, *match.span(group)))
    merged: list[Finding] = []
    for finding in sorted(found, key=lambda each: each.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def mask(value: Any, kinds: list[str]) -> Any:
    """`value`, text or nested, with each secret replaced. The kind of each is appended to `kinds`."""
    if isinstance(value, dict):
        return {mask(key, kinds): mask(item, kinds) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mask(item, kinds) for item in value)
    if not isinstance(value, str):
        return value
    parts, at = [], 0
    for kind, start, end in find(value):
        parts += [value[at:start], f"[REDACTED-{kind}]"]
        kinds.append(kind)
        at = end
    return "".join(parts) + value[at:]
