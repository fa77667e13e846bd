"""How many made-up credentials we mask, beside detect-secrets and gitleaks, and how often we mask plain text.

    python benchmarks/secret_masking.py DATA [--seed N] [--each N] [--details]

DATA holds curl-commits/corpus.jsonl and peps/corpus.jsonl. The other tools are looked for on PATH and run with
their default rules, offline. We score only when no 8 characters of a secret are left; they score when they report
anything in its file. The keys and our rules have one author, so the keys favour us.
Exits with 1 if we mask something in more than 1 document in 1,000.
"""

import argparse
import base64
import json
import random
import re
import shutil
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from devcontext.records import secrets

MOST_FALSE_ALARMS = 1 / 1000
CORPORA = ("curl-commits", "peps")
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "-_",
    "w": string.ascii_letters,
    "l": string.ascii_lowercase + string.digits,
    "c": string.ascii_uppercase + "234567",
    "e": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
    "h": "0123456789abcdef",
    "d": string.digits,
    "p": string.ascii_letters + string.digits + "!#%*+^~",
}
# The name that a developer would give it, and its shape: <a36> is 36 characters of alphabet `a`.
PREFIXED = {
    "aws access key id": "AKIA<c16>",
    "github token": "ghp_<a36>",
    "github app token": "ghs_<a36>",
    "github pat": "github_pat_11<a20>_<a59>",
    "gitlab token": "glpat-<u20>",
    "slack bot token": "xoxb-<d12>-<d13>-<a24>",
    "slack app token": "xapp-1-A<c10>-<d13>-<h64>",
    "stripe secret key": "sk_live_<a24>",
    "stripe webhook secret": "whsec_<a32>",
    "openai api key": "sk-proj-<u74>T3BlbkFJ<u74>",
    "openai legacy key": "sk-<a20>T3BlbkFJ<a20>",
    "anthropic api key": "sk-ant-api03-<u93>AA",
    "huggingface token": "hf_<w34>",
    "groq api key": "gsk_<a52>",
    "google api key": "AIza<u35>",
    "google client secret": "GOCSPX-<u28>",
    "azure client secret": "<a3>8Q~<u34>",
    "npm token": "npm_<a36>",
    "pypi token": "pypi-AgEIcHlwaS5vcmc<u140>",
    "rubygems api key": "rubygems_<h48>",
    "docker token": "dckr_pat_<u27>",
    "sendgrid api key": "SG.<u22>.<u43>",
    "twilio api key": "SK<h32>",
    "mailchimp api key": "<h32>-us14",
    "mailgun api key": "key-<h32>",
    "telegram bot token": "<d10>:AA<u33>",
    "discord bot token": "M<a23>.<u6>.<u27>",
    "shopify access token": "shpat_<h32>",
    "square access token": "sq0atp-<u22>",
    "digitalocean token": "dop_v1_<h64>",
    "databricks token": "dapi<h32>",
    "vault token": "hvs.<u95>",
    "terraform token": "<a14>.atlasv1.<a67>",
    "doppler token": "dp.pt.<a43>",
    "pulumi access token": "pul-<h40>",
    "grafana token": "glsa_<a32>_<h8>",
    "new relic api key": "NRAK-<c27>",
    "sentry auth token": "sntryu_<h64>",
    "postman api key": "PMAK-<h24>-<h34>",
    "linear api key": "lin_api_<a40>",
    "notion token": "ntn_<d11><a35>",
    "atlassian api token": "ATATT3<u177>=<c8>",
    "age secret key": "AGE-SECRET-KEY-1<e58>",
}
# Only the name beside them tells these from a hash or an id.
UNPREFIXED = {
    "aws secret access key": "<b40>",
    "azure account key": "<b86>==",
    "datadog api key": "<h32>",
    "twilio auth token": "<h32>",
    "heroku api key": "<h8>-<h4>-<h4>-<h4>-<h12>",
    "cloudflare api token": "<u40>",
    "algolia admin key": "<l32>",
    "vercel token": "<a24>",
    "secret key base": "<h128>",
    "db password": "<p16>",
    "admin password": "<a12>",
    "smtp password": "Harbour<d4>!",
}
CONTEXTS = {
    "prose": ("txt", "The {words} is {key}.", "Staging failed until I used the {words} `{key}` instead."),
    "env": ("env", "DEBUG=1\n{upper}={key}\nPORT=80", 'export {upper}="{key}"'),
    "json": ("json", '{{\n  "{camel}": "{key}",\n  "retries": 3\n}}', '{{"log": "started\\n{upper}={key}\\ndone"}}'),
    "yaml": ("yaml", "service:\n  {snake}: {key}\n  port: 80", "env:\n  - name: {upper}\n    value: '{key}'"),
    "code": ("py", 'client = Client({snake}="{key}", retries=3)', 'os.environ["{upper}"] = "{key}"'),
    "url": ("txt", "GET https://api.example.com/v1?{snake}={key}&page=2", "https://ci:{key}@git.example.com/a.git"),
    "shell": ("sh", "deploy --{dashed} {key} --yes", 'curl -H "Authorization: Bearer {key}" https://example.com'),
    "no label": ("txt", "try {key} on staging", "{key}"),
}


class Case(NamedTuple):
    family: str
    name: str
    context: str
    suffix: str
    text: str
    secret: str


def fill(shape: str, chance: random.Random) -> str:
    return re.sub(r"<(\w)(\d+)>", lambda part: "".join(chance.choices(ALPHABETS[part[1]], k=int(part[2]))), shape)


def jwt_shape(chance: random.Random) -> str:
    parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": fill("<h12>", chance), "exp": chance.randrange(2**31)})
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)


def cases(seed: int, each: int) -> Iterator[Case]:
    chance = random.Random(seed)
    prefixed = PREFIXED | {"session token": jwt_shape(chance) + ".<u43>"}
    for family, shapes in (("prefixed", prefixed), ("unprefixed", UNPREFIXED)):
        for name, shape in shapes.items():
            first, *rest = words = name.split()
            names = {"words": name, "snake": "_".join(words), "upper": "_".join(words).upper()}
            names |= {"dashed": "-".join(words), "camel": first + "".join(map(str.title, rest))}
            for context, (suffix, *templates) in CONTEXTS.items():
                for template in templates * each:
                    key = fill(shape, chance)
                    if "ci:{key}@" in template:
                        key = key.replace("%", "%25").replace("/", "%2F").replace("#", "%23")
                    yield Case(family, name, context, suffix, template.format(key=key, **names), key)
    for label in ("", "RSA ", "EC ", "OPENSSH ") * each:
        body = fill("\n".join(["<b64>"] * 6), chance)
        block = f"-----BEGIN {label}PRIVATE KEY-----\n{body}\n-----END {label}PRIVATE KEY-----\n"
        for context, text in (
            ("prose", f"The deploy key:\n\n{block}"),
            ("json", json.dumps({"pem": block})),
            ("yaml", "pem: |\n  " + block.replace("\n", "\n  ")),
        ):
            yield Case("private key", "private key", context, CONTEXTS[context][0], text, body)


def we_mask(case: Case) -> bool:
    masked = secrets.mask(case.text, [])
    # The provider's name can be in both the key and its label.
    around = case.text.replace(case.secret, " ") if case.secret in case.text else ""
    pieces = (case.secret[at : at + 8] for at in range(len(case.secret) - 7))
    return not any(piece in masked and piece not in around for piece in pieces)


def run(*command: str, cwd: str | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def detect_secrets(folder: str) -> list[str]:
    # Without --no-verify it sends what it finds to the providers.
    return list(json.loads(run("detect-secrets", "scan", "--no-verify", "--all-files", ".", cwd=folder))["results"])


def gitleaks(folder: str) -> list[str]:
    options = ("--no-banner", "--log-level=error", "--exit-code=0", "--report-format=json", "--report-path=-")
    return [leak["File"] for leak in json.loads(run("gitleaks", "dir", *options, ".", cwd=folder))]


TOOLS = {
    "detect-secrets": (detect_secrets, "pip install detect-secrets"),
    "gitleaks": (gitleaks, "a release of gitleaks, 8.22 or later"),
}


def flagged(scan: Callable[[str], list[str]], files: list[tuple[str, str]]) -> set[int]:
    """The positions in `files`, each a suffix and a text, of those in which `scan` reports something."""
    with tempfile.TemporaryDirectory(prefix="secret-masking-") as folder:
        for at, (suffix, text) in enumerate(files):
            Path(folder, f"{at}.{suffix}").write_text(text + "\n", encoding="utf-8")
        return {int(Path(name).stem) for name in scan(folder)}


def row(label: str, *cells: object) -> None:
    print(f"{label:<36}" + "".join(f"{cell:>16}" for cell in cells))


def report_recall(made: list[Case], tools: list[str], details: bool) -> None:
    found = {"devcontext": {at for at, case in enumerate(made) if we_mask(case)}}
    found |= {tool: flagged(TOOLS[tool][0], [(case.suffix, case.text) for case in made]) for tool in tools}
    groups: dict[str, set[int]] = {}
    views: list[Callable[[Case], str]] = [
        lambda case: "all",
        lambda case: case.family + ", no label" * (case.context == "no label"),
        lambda case: f"context: {case.context}",
    ]
    for view in views + [lambda case: f"key: {case.name}"] * details:
        for at, case in enumerate(made):
            groups.setdefault(view(case), set()).add(at)
    row("Recall", "cases", *found)
    for label, group in groups.items():
        row(label, len(group), *(f"{len(group & hits) / len(group):.1%}" for hits in found.values()))


def report_false_alarms(data: Path, tools: list[str], details: bool) -> float:
    """The worst corpus's share of documents with a finding of ours. Every finding counts as false."""
    row("\nDocuments with a false alarm".ljust(37), "documents", "devcontext", *tools, "our ms/MB")
    worst = 0.0
    for corpus in CORPORA:
        with (data / corpus / "corpus.jsonl").open(encoding="utf-8") as lines:
            texts = [f"{document['title']}\n\n{document['text']}" for document in map(json.loads, lines)]
        started = time.perf_counter()
        alarms = [(text, findings) for text in texts if (findings := secrets.find(text))]
        speed = (time.perf_counter() - started) * 1e9 / sum(map(len, texts))
        theirs = [len(flagged(TOOLS[tool][0], [("md", text) for text in texts])) for tool in tools]
        row(corpus, len(texts), len(alarms), *theirs, round(speed))
        for text, findings in alarms * details:
            for kind, start, end in findings:
                print(f"    {kind}: {text[max(start - 40, 0) : end]!r}")
        worst = max(worst, len(alarms) / len(texts))
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=3, help="keys for each provider and template")
    parser.add_argument("--details", action="store_true", help="show each provider and each false alarm")
    options = parser.parse_args()
    for corpus in CORPORA:
        if not (options.data / corpus / "corpus.jsonl").is_file():
            parser.error(f"{options.data} has no {corpus}/corpus.jsonl")
    tools = [tool for tool in TOOLS if shutil.which(tool)]
    for tool, (_, remedy) in TOOLS.items():
        print(f"{tool}:", run(tool, "--version").strip() if tool in tools else f"not on PATH. Get it with: {remedy}")
    report_recall(list(cases(options.seed, options.each)), tools, options.details)
    return int(report_false_alarms(options.data, tools, options.details) > MOST_FALSE_ALARMS)


if __name__ == "__main__":
    sys.exit(main())
