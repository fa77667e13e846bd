"""Times each page of `devcontext serve` against a warm MCP search, on a repository that holds a large memory.

    python benchmarks/web_pages.py PATH [--rounds 40]

The search is the SDK client's `search` over stdio, and a page is a GET over loopback, read to its end. Each round
asks for another query, page, folder, memory and candidate, and takes turns between them so that all meet the same
load. It works on a clone, in which candidates are staged and files are rewritten.
Exits 1 if a page takes over 5 searches.
"""

import argparse
import asyncio
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from mcp import Client, StdioServerParameters

from devcontext import Memory

COMMAND = [sys.executable, "-m", "devcontext"]
TARGET = 5
WARM_UP = 3
CANDIDATES, REWRITTEN = 200, 20
# Fetched after a memory's page has been shown. Its time is git's, and is reported without being held to the target.
HISTORY = "history (after the page)"


class Site:
    def __init__(self, where):
        self.token = where["token"]
        self.connection = http.client.HTTPConnection(urlsplit(where["url"]).netloc, timeout=600)

    def get(self, path, /, **query):
        self.connection.request("GET", f"{path}?{urlencode(query | {'token': self.token})}")
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            sys.exit(f"{path} answered {response.status}: {body[-500:].decode()}")
        return body

    def data(self, path, /, **query):
        return json.loads(self.get(path, **query))["data"]


def requests_of(site, overview, chance):
    """One round: a query, and each page's path and parameters."""
    [memory] = site.data("/api/memories", limit=1, offset=chance.randrange(overview["memories"]))
    query = " ".join(memory["title"].split()[:5])
    folder = next(iter(memory["related_files"]), "").rpartition("/")[0]
    number = chance.randint(1, 100)
    stale = overview["by_freshness"]["changed"] + overview["by_freshness"]["gone"]
    return query, {
        "overview": ("/", {}),
        "review": ("/review", {"at": chance.randrange(overview["candidates"] or 1)}),
        "stale": ("/stale", {"at": chance.randrange(stale or 1)}),
        "browse": ("/browse", {"page": number}),
        "browse, filtered": ("/browse", {"type": memory["type"], "freshness": memory["freshness"], "page": number}),
        "browse, searching": ("/browse", {"q": query}),
        "files": ("/files", {"path": folder}),
        "timeline": ("/timeline", {"page": number + 100}),
        "memory": (f"/memories/{memory['id']}", {}),
        HISTORY: (f"/memories/{memory['id']}/history", {}),
    }


async def measure(root, site, rounds):
    while site.data("/api/changes")["pending"]:
        time.sleep(0.5)
    overview, chance, times = site.data("/api/overview"), random.Random(0), defaultdict(list)
    if not overview["memories"]:
        sys.exit(f"{root} has no memories to measure with")
    print(f"{overview['memories']:,} memories, {overview['candidates']:,} candidates, {overview['by_freshness']}")
    plan = [requests_of(site, overview, chance) for _ in range(WARM_UP + rounds)]
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=root, env=dict(os.environ))
    async with Client(server) as agent:
        await agent.call_tool("get_project_context", {})
        site.connection.close()  # The server drops a connection that has been idle.
        for query, pages in plan:
            began = time.perf_counter()
            result = await agent.call_tool("search", {"query": query})
            times["warm search"].append(time.perf_counter() - began)
            if result.is_error:
                sys.exit(result.content[0].text)
            for name, (path, parameters) in pages.items():
                began = time.perf_counter()
                site.get(path, **parameters)
                times[name].append(time.perf_counter() - began)
    return {name: statistics.median(each[WARM_UP:]) for name, each in times.items()}


def busy_clone(path, scratch):
    os.environ["DEVCONTEXT_HOME"] = str(scratch / "home")
    subprocess.run(["git", "clone", "-q", path, root := scratch / "clone"], check=True)
    with Memory(root) as memory:
        recent = memory.memories(limit=CANDIDATES)
        for entry in recent:
            memory.propose("decision", f"Reconsider: {entry.title}"[:300], entry.content, files=entry.related_files[:3])
    files = dict.fromkeys(root / name for entry in recent for name in entry.related_files)
    for file in list(filter(Path.is_file, files))[:REWRITTEN]:
        file.write_text("Rewritten.\n")
    return root


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--rounds", type=int, default=40)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return report(busy_clone(given.path, Path(scratch)), given.rounds)


def report(root, rounds):
    command = [*COMMAND, "-C", str(root), "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            where = json.loads(server.stdout.readline())["data"] or sys.exit(1)
            medians = asyncio.run(measure(root, Site(where), rounds))
        finally:
            server.terminate()
    ratios = {name: median / medians["warm search"] for name, median in medians.items()}
    print(f"{'':26}{'p50, ms':>9}{'searches':>10}")
    for name, median in medians.items():
        print(f"{name:26}{median * 1000:9.1f}{ratios[name]:10.1f}")
    return int(any(ratio > TARGET for name, ratio in ratios.items() if name != HISTORY))


if __name__ == "__main__":
    sys.exit(main())
