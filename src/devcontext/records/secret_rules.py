"""What credentials look like.

Every rule keeps two promises. A secret holds no bare double quote, so masking it cannot end a JSON string.
A repeat is bounded, or possessive and entered once for each run of its characters, so time stays linear.
"""

import re
from collections.abc import Callable
from typing import NamedTuple


class Rule(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # Lower-case text that must occur, so that most rules are never compiled or run.
    pattern: str  # Its group `secret` is what gets masked.
    accept: Callable[[re.Match[str]], bool]


def _is_placeholder(value: str) -> bool:
    """What documentation shows in a secret's place: `$TOKEN`, `<key>`, `xxxx`, `your-key-here`, our own mark."""
    variable = r"^\$(?:[{(]|[A-Z_][A-Z\d_]*$|[a-z_]+$|env:)|^%(?:[({]|\w+%$|s$)|^[<{\[]|[$#]\{"
    blank = r"^(.)\1*+$|(?i:x{6}|redacted|placeholder|^your[-_]|example(?:key)?$)|\*{3}|\.{3}|…"
    return re.search(f"{variable}|{blank}", value) is not None


def _is_random(value: str) -> bool:
    """Whether a machine made it up: names, however they are joined, consist mostly of words that can be said."""
    value = value[:200]
    if len(set(value)) < 6:
        return False
    if re.fullmatch(r"[\da-fA-F-]{16,}", value) or re.search(r"(?:\d[A-Za-z]++){4}", value):
        return True
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    length = sum(map(len, pieces))
    word = r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5}).{3,}|id|is|in|to|of|by|db|my|v|jwt|ssh|ssl|tls|html|https?|csrf"
    spoken = sum(len(piece) for piece in pieces if re.fullmatch(word, piece))
    # Chance spells a few short words, but it does not keep that up for long.
    return spoken < length * 0.6 or (length >= 20 and length < len(pieces) * 3)


def _is_reference(value: str) -> bool:
    """A fingerprint, one of our ids, an address, path, type, version or date, or code that fetches the secret."""
    if re.match(r"[a-z]+\d:|[a-z]{3,4}-[a-z\d]{8}$|[a-z+]+://|arn:|[~.]+/|[A-Z]:$|v?[\d.:TZ-]{1,25}$", value):
        return True
    if re.fullmatch(r"[\w./-]+\.[a-z]{1,4}(?:#[\w.]+)?|[\w.]+[a-z](?:Key|Token|Secret)", value):
        return True
    code = re.match(r"[&*@:!]?[A-Za-z_][\w.:>!?-]*+[(\[<]", value)
    if code:
        return not _is_random(code[0])
    is_joined = re.fullmatch(r"[\w@:$#>/.-]+", value) and re.search(r"/|\.[A-Za-z_]|::|->", value)
    return bool(is_joined) and not _is_random(value)


def _filled_in(match: re.Match[str]) -> bool:
    return not _is_placeholder(match["secret"])


def _generated(match: re.Match[str]) -> bool:
    value = match["secret"]
    return not _is_placeholder(value) and not _is_reference(value) and _is_random(value)


def _provider_key(match: re.Match[str]) -> bool:
    # `hf_hub_download_with_retries_and_cache` starts like a key.
    is_name = re.fullmatch(r"(?:(?:[a-z]{1,14}+|[A-Z]{1,14}+)\d{0,3}+(?:[_.-]++|$))++", match["body"])
    return _filled_in(match) and not is_name and len(set(match["body"])) > 5


def _url_password(match: re.Match[str]) -> bool:
    return _filled_in(match) and not re.fullmatch(r"(?i)pass(?:word|wd)?|pwd?|secret|token|\d{1,5}", match["secret"])


def _password(match: re.Match[str]) -> bool:
    """People choose these, so a word with a digit or a symbol in it is enough."""
    value = match["secret"]
    if value.isdecimal():
        return len(value) >= 6
    if _is_placeholder(value) or _is_reference(value):
        return False
    if match["quote"] in ("'", '"'):
        is_label = re.fullmatch(r"[A-Z_]+|[A-Z]?[a-z]+:?|(?i:[a-z_-]*pass[a-z_-]*:?)", value)
        return not is_label or _is_random(value)
    is_term = re.fullmatch(r"(?i)[a-z]+\d{0,3}[_-][\w-]+|(?:argon2|[bs]crypt|pbkdf2|sha\d|base\d\d|utf\d)\w*", value)
    is_mixed = re.search(r"\d|\w[!@#$%^&*+]", value) and not is_term
    return bool(is_mixed) or (len(value) >= (14 if value.islower() else 10) and _is_random(value))


def _named_secret(match: re.Match[str]) -> bool:
    value = match["secret"]
    if re.fullmatch(r"[\da-f]{7,12}", value):  # A short commit hash.
        return False
    if _generated(match):
        return len(value) >= 12 or bool(re.search(r"\d", value))
    # People often choose a signing secret themselves, as they do a password.
    return "secret" in match["name"].lower() and bool(re.search(r"\d", value)) and _password(match)


def _named_key(match: re.Match[str]) -> bool:
    """Most things called a key are no secret."""
    before = match.string[max(match.start() - 16, 0) : match.start()]
    harmless = r"(?i)(?:pub|public|publishable|cache|idempotency|primary|foreign|partition|sort|object|gpg|host)[ _-]?$"
    is_hash = re.fullmatch(r"[\da-fA-F]{40}|[\da-f]{64}", match["secret"]) and not re.search(r"\w$", before)
    return len(match["secret"]) >= 20 and not is_hash and not re.search(harmless, before) and _generated(match)


def _mentioned_secret(match: re.Match[str]) -> bool:
    # "the token leak was fixed in HASH" names a commit, and "the token is HASH" does not.
    is_hash = re.fullmatch(r"[\da-f]{40}|[\da-f]{64}", match["secret"])
    is_certain = match["gap"].split() in (["is"], ["was"])
    return (is_certain or not is_hash) and _generated(match)


def _mentioned_password(match: re.Match[str]) -> bool:
    value = match["secret"]
    return not re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}|[A-Z]+-?\d+|\d+-?[a-z]+", value) and _password(match)


# A key may follow an escape, as in dumped JSON or a URL, where \b would see the middle of a word.
_START = r"(?:(?<![A-Za-z\d])|(?<=\\[nrt])|(?<=%[\dA-F]{2}))"
_BASE62 = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"


def _provider(kind: str, prefixes: str, body: str) -> Rule:
    """A key that starts with one of `prefixes`, which hold no special character but the dot."""
    choice = prefixes.replace(".", r"\.").replace(" ", "|")
    pattern = f"(?a){_START}(?P<secret>(?:{choice})(?P<body>{body}))"
    return Rule(kind, tuple(prefixes.lower().split()), pattern, _provider_key)


def _shape(kind: str, hints: str, secret: str, before: str = _START) -> Rule:
    return Rule(kind, tuple(hints.split()), f"(?a){before}(?P<secret>{secret})", _filled_in)


_ESCAPE = r"""(?:\\(?:\\\\)?(?=["']))?"""  # An odd number: two backslashes escape each other, not the quote.
_QUOTE = rf"""(?:{_ESCAPE}["'])"""
_OPEN = _ESCAPE + r"""(?P<quote>["'`]?)"""
# In quotes it runs to the closing one. It never starts with what follows a JSON string, as in `["token=",1234567]`.
_VALUE = (
    _OPEN + r"""(?P<secret>(?<=["'])[^\s"'\\,:\]}](?:[^\s"'\\]|\\\\){5,}+(?=\\*+["'])"""
    r"""|[^\s"'`\\,;:=\]}>](?:(?!&\w{1,40}=|</)[^\s"'`\\,;]){4,}[^\s"'`\\,;.:)\]}&<])"""
)
# Our mark in place of a number would not be JSON.
_NO_JSON_NUMBER = r'(?!"\s*+:\s*+-?\d[\d.eE+-]*+[\s,}])'
_ASSIGNED = (
    rf"{_NO_JSON_NUMBER}(?:{_QUOTE}?\]?(?:\*\*|`)?[ \t]{{0,40}}"
    rf"(?:(?:: ?&?|\s)(?:str|[Ss]tring) ?=|:=|=>|=|:(?:\*\*)?)[ \t]{{0,40}}"
    rf"|{_QUOTE}, ?(?={_QUOTE}[^\s,]{{6,200}}{_QUOTE}\))"  # setenv("NAME", "value"), but not two items of a list.
    rf"|>(?=[^<>\s]{{6,200}}</)|{_QUOTE} value="  # XML
    rf"|{_QUOTE}?,?(?:\s|\\n){{1,40}}{_QUOTE}?value{_NO_JSON_NUMBER}{_QUOTE}?: ?)"  # Kubernetes
)
_PASSWORD = r"(?P<name>(?i:pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass|(?<=_)pw))"
_SECRET = (
    r"(?P<name>(?i:(?:secret|token|credentials?|(?:api|access|private|auth|account|admin|app|client|master|license"
    r"|signing|encryption|subscription)[ _-]?key)(?:[ _-]?(?:key|base|value|prod|live|\d)){0,2}))"
)
_KEY = r"(?P<name>(?i:key|auth|(?<=[?&])sig|(?<=[?&-])signature|sessionid))"
_PASSWORD_HINTS = ("pass", "pw")
_SECRET_HINTS = ("secret", "token", "credential", "key")
_LINE_BREAK = r"(?:\s|\\{1,2}[nr])"

RULES = (
    Rule(
        "private-key",
        ("private key",),
        r"(?P<secret>-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        # The second form is a key that was cut short.
        r'(?:(?:(?!-----)[^"\\]|\\[^"]){20,}+-----END [A-Z\d ]{1,40}-----'
        rf"|(?:(?:{_LINE_BREAK}|(?:Proc-Type|DEK-Info): [\w,-]++)*+[\w+/=]{{16,}}+)++))",
        lambda match: re.search(r"[A-Za-z\d+/]{24}", match["secret"]) is not None,
    ),
    # A key written as joined string literals is masked one literal at a time.
    Rule(
        "private-key",
        ("private key-----",),
        r"""["'](?P<secret>[A-Za-z\d+/]{64,76}+={0,2})(?:\\{1,2}n)?\\?["']""",
        lambda match: not re.fullmatch(f"{_HEX}+", match["secret"]),
    ),
    _provider("aws-key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _provider("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{30,}+"),
    _provider(
        "gitlab-token",
        "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glagent- glimt- glsoat-",
        r"[\w-]{20,}+(?:\.\w\w\.\w{9}|\.\w{9}\b)?",
    ),
    _provider("slack-token", "xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", r"\d[\w-]{10,}+"),
    _provider("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", _BASE62 + "{16,}+"),
    _provider("model-api-key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", r"[\w-]{20,}+"),
    _provider("model-api-key", "sk- hf_ gsk_ r8_ xai- pplx-", _BASE62 + "{30,}+"),
    _provider("google-key", "AIza GOCSPX- ya29. ya29.c.", r"[\w-]{28,}+"),
    _provider("npm-token", "npm_", _BASE62 + "{36,}+"),
    _provider("pypi-token", "pypi-AgE", r"[\w-]{50,}+"),
    _provider("sendgrid-key", "SG.", r"[\w-]{16,32}+\.[\w-]{30,}+"),
    _provider("twilio-key", "SK", _HEX + r"{32}\b"),
    _provider("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58,}+"),
    _provider(
        "api-token",
        "dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ dapi pul- rubygems_ sbp_ sntryu_ bkua_ sqp_ squ_",
        _HEX + "{32,}+",
    ),
    _provider("api-token", "key-", _HEX + r"{32}\b"),
    _provider(
        "api-token",
        "lin_api_ ntn_ glsa_ dckr_pat_ hvs. hvb. PMAK- NRAK- dp.pt. dp.sa. dp.ct. sq0atp- sq0csp- figd_ nfp_"
        " pscale_tkn_ pscale_pw_ sb_secret_ tskey- xkeysib- lsv2_ CCIPAT_ HRKU- fo1_",
        r"[\w-]{22,}+",
    ),
    _provider("api-token", "ATATT ATCTT sntrys_ glc_ ops_eyJ", r"[\w+/=-]{32,}+"),
    _shape("api-token", ".atlasv1.", _BASE62 + r"{14}\.atlasv1\.[\w-]{50,}+"),
    _shape("azure-secret", "q~", r"[\w.~-]{3}\dQ~[\w.~-]{30,40}(?<!\.)"),
    _shape("mailchimp-key", "-us", _HEX + r"{32}-us\d\d?\b"),
    _shape("telegram-token", ":aa", r"\d{8,10}:AA[\w-]{32,}+", r"(?<!\d)"),
    _shape("jwt", "eyj", r"eyJ[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]{8,}+", _START + r"(?<![_-])"),
    Rule(
        "discord-token",
        (".",),
        r"(?a)(?P<secret>[MNO](?<![\w-].)[A-Za-z\d]{23,25}\.[\w-]{6}\.[\w-]{27,}+)",
        _generated,
    ),
    _shape("slack-webhook", "hooks.slack.com", r"[\w/]{20,}+", r"hooks\.slack\.com/(?:services|workflows|triggers)/"),
    _shape("discord-webhook", "/api/webhooks/", r"[\w-]{30,}+", r"discord(?:app)?\.com/api/webhooks/\d++/"),
    Rule("password", ("://",), r'://[^\s:/@"]{0,200}+:(?P<secret>[^\s/"\\]{1,2000})@[\w\[]', _url_password),
    Rule("secret", ("://",), r"://(?P<secret>[\w-]{20,}+)@\w", _generated),
    Rule(
        "password",
        ("curl ",),
        rf""" (?:-u ?|--user[ =]){_QUOTE}?[\w.@-]{{1,100}}+:(?P<secret>[^\s"'`\\]{{4,}}+)""",
        _url_password,
    ),
    Rule("password", ("mysql", "mariadb"), r"(?:mysql|mariadb)[\w =.-]{0,80} -p" + _VALUE, _password),
    Rule(
        "bearer-token",
        ("bearer ", "authorization"),
        r"(?i:bearer|authorization\W{1,8}(?:basic|token|bot|apikey)) (?P<secret>[\w.~+/-]{11}[\w.~+/=:-]*[\w+/=-])",
        _generated,
    ),
    Rule("password", _PASSWORD_HINTS, _PASSWORD + _ASSIGNED + _VALUE, _password),
    Rule("secret", _SECRET_HINTS, _SECRET + _ASSIGNED + _VALUE, _named_secret),
    Rule("secret", ("key", "auth", "sig", "sessionid"), _KEY + _ASSIGNED + _VALUE, _named_key),
    Rule(
        "password",
        ("pass", "identified by"),
        r"(?i:pass(?:word|wd|phrase)(?:(?: (?:for|of|on)(?: [\w-]{1,20}){1,2})? (?:is|was):?| to)?|identified by) "
        + _VALUE,
        _mentioned_password,
    ),
    Rule(
        "secret",
        _SECRET_HINTS,
        _SECRET + r"(?P<gap>(?: [A-Za-z]{1,12}){0,3}):? " + _OPEN + r"(?P<secret>[\w+/~-][\w+/~.#-]{18,}[\w+/-]=*+)",
        _mentioned_secret,
    ),
)
