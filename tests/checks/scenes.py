"""What the tests in this folder set up again and again."""

from projects import WEBHOOK

FILE = "src/payment/webhook.py"
SYMBOL = f"{FILE}#handle_event"
UNGUARDED = "def handle_event(event, seen):\n    return charge(event)\n"
RETRIED = WEBHOOK.replace("charge(event)", "charge(event, retries=3)")
TOKEN = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def guard(project, anchor=SYMBOL, **fields):
    """A committed decision about the webhook."""
    entry = project.memory.add("decision", "Keep the guard", "Events arrive twice.", files=[anchor], **fields)
    project.commit("Record the guard")
    return entry


def note(project, name, header="", body="Text.", folder="decisions"):
    """A hand-written memory whose id is `dec-NAME`. `header` starts on line 4."""
    path = f".devcontext/{folder}/{name}.md"
    project.write(path, f"---\nid: dec-{name}\ntitle: About {name}\n{header}---\n{body}\n")
    return path


def switch(project, branch, start=None):
    project.git("switch", "-q", *(("-c", branch, start) if start else (branch,)))


def freshness(project, entry):
    return project.json("show", entry.id)["data"]["freshness"]


def findings(project, *flags, code=1):
    return [(each["path"], each["line"], each["rule"]) for each in project.json("check", *flags, code=code)["data"]]
