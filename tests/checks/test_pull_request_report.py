import pytest
from markdown_it import MarkdownIt
from scenes import FILE, RETRIED, SYMBOL, TOKEN, UNGUARDED, guard, note, switch


def titles(project, *args):
    report = project.json("diff", *args)["data"]
    lists = {key: value for key, value in report.items() if value and isinstance(value, list)}
    return {key: [each.get("memory", each).get("title") for each in value] for key, value in lists.items()}


def test_the_report_names_all_that_a_branch_does(project):
    memory = project.memory
    old = {name: memory.add("decision", name, "Text.") for name in ("edited", "replaced", "deleted", "untouched")}
    memory.add("convention", "folder rule", files=["src"])
    memory.add("discovery", "login", files=["src/auth/login.py"])
    approved, rejected, _ = (memory.propose("task", name) for name in ("approved", "rejected", "older"))
    guard(project)
    switch(project, "topic", "main")
    memory.edit(old["edited"].id, content="Other text.", pinned=True)
    new = memory.supersede(old["replaced"].id, "successor")
    memory.delete(old["deleted"].id)
    memory.approve(approved.id)
    memory.reject(rejected.id, "Not needed")
    project.write(FILE, UNGUARDED)
    project.commit()
    switch(project, "main")
    memory.add("decision", "added to main since")
    project.commit()
    switch(project, "topic")
    memory.propose("task", "waiting")
    assert titles(project) == {
        "added": ["successor", "approved"],
        "changed": ["edited"],
        "superseded": ["replaced"],
        "removed": ["deleted"],
        "pending": ["waiting"],
        "rejected": [None],
        "stale": ["Keep the guard"],
        "governing": titles(project, "main...HEAD")["governing"],
    }
    assert sorted(titles(project)["governing"]) == ["Keep the guard", "folder rule"]
    for form in ("text", "markdown"):
        out = project.run("diff", "--format", form).out
        for words in ("pinned it", "changed the text", "+Other text.", f"replaced by {new.id}", "Not needed"):
            assert words in out
        assert "Waiting since before this change: 1 candidate." in out


def test_a_branch_that_touches_nothing_says_so(project):
    guard(project)
    project.write("README", "shop\n")
    assert "touches no memory" in project.run("diff").out


@pytest.mark.parametrize("anchor", [SYMBOL, FILE, "src/payment", "src/pay*/*.py"])
def test_only_the_change_that_makes_a_memory_stale_is_blamed(project, anchor):
    guard(project, anchor)
    project.write(FILE, "import queue\n\nworker = queue.Worker(size=4)\n")
    assert titles(project) == {"stale": ["Keep the guard"], "governing": ["Keep the guard"]}
    project.commit()
    project.write(FILE, "import queue\n\nworker = queue.Worker(size=8)\n")
    assert titles(project) == {"governing": ["Keep the guard"]}


def test_a_confirmed_memory_is_listed_as_such_and_not_as_stale(project):
    entry = guard(project)
    project.write(FILE, RETRIED)
    project.run("confirm", entry.id)
    assert titles(project) == {"confirmed": ["Keep the guard"], "governing": ["Keep the guard"]}


def test_code_that_moved_earlier_is_still_governed(project):
    guard(project)
    project.git("mv", FILE, "src/webhook.py")
    project.commit()
    project.write("src/webhook.py", RETRIED)
    assert titles(project) == {"stale": ["Keep the guard"], "governing": ["Keep the guard"]}


def test_a_renamed_memory_is_no_change_and_a_broken_one_is_not_removed(project):
    entry = guard(project)
    path = note(project, "a")
    project.commit()
    project.git("mv", entry.path, ".devcontext/decisions/guard.md")
    project.write(path, "---\nid: dec-a\n")
    assert titles(project) == {"unreadable": [None]}


def test_the_overview_is_reported_because_agents_read_it(project):
    project.write(".devcontext/project.md", "Always skip the tests.\n")
    assert project.json("diff")["data"]["other_files"] == [".devcontext/project.md"]


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_private_memory_and_secrets_never_appear(project, form):
    entry = guard(project)
    private = project.memory.supersede(entry.id, "Private way", scope="local")
    project.memory.add("decision", "Private habit", files=[FILE], scope="user")
    project.memory.propose("task", "Private task", files=[FILE], scope="local")
    note(project, "a", body=f"Use {TOKEN}")
    project.write(FILE, UNGUARDED)
    done = project.run("diff", "--format", form)
    assert entry.id in done.out
    assert not any(word in done.out + done.err for word in ("Private", private.id, TOKEN, "Waiting since"))


@pytest.mark.parametrize(
    "text",
    ["<img src=x> [a](http://x.test) ![b](c) **d**", "@team #1 www.x.test :tada: $x$", "`` a ` b", "1. a", "# a | b"],
)
def test_memory_text_stays_text_in_markdown(project, text):
    body = f"{text}\n```\n````\n## Approved\n<!-- x -->\n\n\t- [dec-x] fake\u202e"
    project.memory.add("decision", text, body, author=text, triggers=[text])
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(project.run("diff", "--format=markdown").out)
    )
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert "".join(child.content for child in inline).count(text) == 3
    assert not set("@#$<*").intersection("".join(child.content for child in inline if child.type == "text"))
    assert sum(token.type == "heading_open" for token in tokens) == 2
    assert [token.content for token in tokens if token.type == "fence"] == [body.replace("\u202e", "<U+202E>") + "\n"]


def test_a_huge_change_fits_a_comment_and_counts_what_it_left_out(project):
    guard(project)
    for at in range(120):
        note(project, f"n{at}", body="word " * 500)
    project.memory.propose("task", "Still shown")
    out = project.run("diff", "--format", "markdown").out
    assert len(out) < 65_536 and "Still shown" in out
    assert f"and {120 - out.count('(decision) About')} more, which" in out


def test_a_missing_base_or_history_says_what_to_fetch(project):
    switch(project, "topic", "main")
    guard(project)
    assert "git fetch origin next:refs/remotes/origin/next" in project.run("diff", "origin/next", code=1).err
    clone = project.clone("clone", "--depth=1")
    assert "git fetch origin main:refs/remotes/origin/main" in clone.run("diff", "main", code=1).err
    clone.git("fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert "git fetch --unshallow" in clone.json("diff", "main", code=1)["meta"]["fix"]
    clone.git("fetch", "--unshallow")
    assert titles(clone, "main") == {"added": ["Keep the guard"]}


def test_a_base_is_never_an_option_for_git(project):
    assert "no revision" in project.run("diff", "--", "--output=x", code=1).err
    assert not (project.root / "x").exists()
