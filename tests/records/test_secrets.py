"""Keys are assembled at run time, so that no scanner takes this file for a leak."""

import json
import random
import string
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devcontext.records.secrets import find, mask


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def masked(text):
    return mask(text, [])


HEX = "0123456789abcdef"
COMMIT = made_up(40, HEX)
PLAIN = made_up(32)
CHOSEN = "Harbour" + "42!"
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
KEYS = {
    "aws-key": "AKIA" + made_up(16, string.ascii_uppercase + "234567"),
    "github-token": "ghp_" + made_up(36),
    "gitlab-token": "glpat-" + made_up(20),
    "slack-token": f"xoxb-{made_up(12, string.digits)}-{made_up(24)}",
    "stripe-key": "sk_live_" + made_up(24),
    "model-api-key": "sk-ant-" + made_up(95),
    "google-key": "AIza" + made_up(35),
    "npm-token": "npm_" + made_up(36),
    "api-token": "dop_v1_" + made_up(64, HEX),
    "jwt": f"eyJ{made_up(17)}.eyJ{made_up(40)}.{made_up(43)}",
    "private-key": f"{BEGIN}\n{made_up(64)}\n{made_up(63)}=\n{END}",
}


@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize(
    "context", ["%s", "try %s.", "(`%s`)", "TOKEN=%s", '"a\\n%s\\n"', "?q=a%%20%s&b=1", "鍵は%sです"]
)
def test_a_providers_key_is_masked_and_named(kind, context):
    kinds = []
    assert mask(context % KEYS[kind], kinds) == context % f"[REDACTED-{kind}]"
    assert kinds == [kind]


@pytest.mark.parametrize(
    "context",
    [
        "API_KEY=%s",
        "  client_secret: %s # prod",
        '{"authToken": "%s"}',
        '"{\\"authToken\\": \\"%s\\"}"',
        'os.environ["APP_SECRET"] = "%s"',
        'setenv("APP_TOKEN", "%s")',
        'api_key: str = "%s"',
        "<apiKey>%s</apiKey>",
        "- name: APP_TOKEN\n  value: %s",
        "**Token:** `%s`",
        "https://example.com/?token=none&key=%s&page=2",
        "https://%s@example.com/a.git",
        "Authorization: Bearer %s",
        "deploy --token %s --yes",
        "The API key for staging is %s.",
    ],
)
def test_a_random_value_is_masked_beside_a_telling_name(context):
    kinds = []
    assert mask(context % PLAIN, kinds) == context % f"[REDACTED-{kinds[0]}]"


@pytest.mark.parametrize(
    "context",
    [
        "DB_PASSWORD=%s",
        "postgres://app:%s@db/shop",
        "redis://:%s@cache",
        "Server=db;Pwd=%s;Port=1",
        "curl -u admin:%s https://example.com",
        "mysql -u root -p%s shop",
        "CREATE USER app IDENTIFIED BY '%s';",
        "the password is %s, I think",
        'token=login(password="%s")',
    ],
)
def test_a_chosen_password_is_masked(context):
    assert masked(context % CHOSEN) == context % "[REDACTED-password]"


def test_a_private_key_in_joined_literals_is_masked():
    assert made_up(64) not in masked(f'"{BEGIN}\\n" +\n"{made_up(64)}\\n" +\n"{END}"')


def test_a_private_key_that_was_cut_short_is_masked():
    assert masked(f"{BEGIN}\n{made_up(64)}\n{made_up(30)}\n\nIt failed.") == "[REDACTED-private-key]\n\nIt failed."


@pytest.mark.parametrize(
    "text",
    [
        "rotate the password",
        "password: required",
        '{"password": "required", "token": null, "max_tokens": 1000000, "secret": 123456789012}',
        "password = request.form['password']",
        '[{"password":12345678}, {"name": "DB_PASSWORD", "value": -1.2345e+20}]',
        json.dumps({"secret\\": 12345678901234567890, "env": "DB_PASSWORD=\nPORT=8080"}),
        "password: argon2id",
        "The password is SHA-256 hashed; the password is base64-encoded; the password was bcrypt12",
        "token = self.oauth2_client.fetch_token()",
        "token: refreshTokenV2Handler",
        "token: dec-7k3m9q2x",
        "private_key: ed25519.Ed25519PrivateKey",
        "synonyms: password passphrase",
        "api_key: ${OPENAI_API_KEY}",
        "API_KEY=<your-key>",
        "secret: /run/secrets/db_password",
        "secret: prod-db-credentials-v2",
        "token: 2026-08-22T09:00:00Z",
        "postgres://user:password@host and http://localhost:8080/@me",
        "ghp_" + "x" * 36,
        "hf_hub_download_with_retries_and_a_cache",
        f"The file starts with {BEGIN} and ends with {END}.",
        f"related_commits: [{COMMIT}]",
        f"The token leak was in {COMMIT}",
        f"Reset the password {COMMIT[:9]}",
        f"Refresh the token: {COMMIT[:9]}",
        f"cache_key: {PLAIN}",
        f'tags: ["password", "oauth2-login", "token", "{COMMIT[:9]}"]',
        '["src/auth.py#get_token", "src/v2/s3_io.py"]',
        '["password", "oauth2"]',
        "src/auth.py#get_token: ast1:9f2c" + made_up(12, HEX),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


@pytest.mark.parametrize("symbol", ["get_token", "Client.secret", "password", "API_KEY", "auth"])
def test_real_fingerprints_are_left_alone(symbol):
    stamps = json.loads((Path(__file__).parents[1] / "freshness/golden_stamps.json").read_text(encoding="utf-8"))
    for stamp in stamps.values():
        assert find(f"  src/auth.py#{symbol}: {stamp}\n") == []
        assert find(json.dumps({f"src/auth.py#{symbol}": stamp})) == []
        # Chance can spell a key's prefix in a stamp of any scheme.
        assert find(f"a.py: {stamp}-hf_{made_up(34)}") == []


def test_nested_values_keep_their_shape():
    key, mark = KEYS["npm-token"], "[REDACTED-npm-token]"
    assert masked({"a": (key, [key]), key: 1, "b": None}) == {"a": (mark, [mark]), mark: 1, "b": None}


PIECES = [
    *KEYS.values(),
    *(PLAIN, CHOSEN, COMMIT, BEGIN, END, KEYS["npm-token"][1:], "[REDACTED-secret]"),
    *("password", "token", "key", "secret", "password=", "token: ", " is ", "Bearer ", "://", "://a:", "@b", "value"),
    *("curl -u a:", "mysql -p", "</", "1234567", "é", "\x01", *"\"'`\\\n\t :=,;[]{}&/n>-."),
]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
documents = st.recursive(
    texts | st.sampled_from([12345678901234567890, None, True]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@given(texts)
@settings(max_examples=500, deadline=None)
def test_masking_twice_changes_nothing(text):
    once = masked(text)
    assert find(once) == []


@given(documents, st.sampled_from([{}, {"indent": 2, "ensure_ascii": False}, {"separators": (",", ":")}]))
@settings(max_examples=300, deadline=None)
def test_dumped_json_stays_valid(document, style):
    json.loads(masked(json.dumps(document, **style)))


def test_many_keys_stuck_together_are_masked_at_once():
    for key in KEYS.values():
        assert find(masked(key * 50)) == []


@pytest.mark.parametrize(
    "unit",
    [
        *("a", "a1", " ", "\\", '"', ".", "token=", "token=a.b ", "password:", 'password="', "password is ", "key"),
        *("://a:", "eyJ", "eyJ-", "\\neyJ", "%20eyJ", "sk-", "sk-ant-", "SG.", "ghp_", "Bearer ", "mysql ", "a1:"),
        *(BEGIN, BEGIN + " " * 999, "secret a/", "curl -u a:", "token=token=token=token=token=token( "),
    ],
    ids=lambda unit: unit[:20],
)
@pytest.mark.parametrize("lead", ["", "password=", "token is ", BEGIN])
def test_awkward_text_takes_linear_time(lead, unit):
    text = lead + unit * (256 * 1024 // len(unit))
    started = time.process_time()
    masked(text)
    # Quadratic time would take minutes.
    assert time.process_time() - started < 5
