import shutil

import pytest
from scenes import FILE, TOKEN, UNGUARDED, findings, guard, note, switch


def test_a_sound_memory_passes_and_no_file_changes(project):
    entry = guard(project)
    waiting = project.memory.propose("task", "Add metrics")
    note(
        project, "a", f"links: [{entry.id}, {waiting.id}, sess-7k3m9q2x]\n", "Run `[[ -f a-b ]]`. Rotate the password."
    )
    project.write(
        ".devcontext/knowledge/plain.md", "# No header\r\n\r\n```\r\n<<<<<<< HEAD\r\n```\r\n".encode("utf-16")
    )
    project.commit()
    assert project.run("check", "--fix").out == "Checked 6 files: no problems.\n"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("header", "body", "line", "rule"),
    [
        ("title: Again\n", "", 4, "unreadable"),
        ('source: "open\n', "", 4, "unreadable"),
        ("created_at: 03/04/2026\n", "", 4, "bad-value"),
        ("related_files: [../x]\n", "", 4, "bad-value"),
        ("", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic", 5, "conflict"),
        ("", f"One.\nUse {TOKEN}", 6, "secret"),
        (f'source: "{TOKEN.replace("_", chr(92) + "u005f")}"\n', "", 4, "secret"),
        ("", "One.\nTw\u200bo.", 6, "hidden-character"),
        ('source: "a\\u202eb"\n', "", 4, "hidden-character"),
        ("", "One.\nSee [[dec-missing]].", 6, "broken-link"),
        ("supersedes: [dec-missing]\n", "", 4, "broken-link"),
        ("supersedes: [dec-a]\n", "", 4, "supersession-cycle"),
    ],
    ids=lambda value: str(value)[:16],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_each_fault_fails_with_its_file_and_line(project, header, body, line, rule, encoding, newline):
    path = note(project, "a", header, body)
    project.write(path, project.read(path).replace("\n", newline).encode(encoding))
    assert findings(project) == [(path, line, rule)]
    assert project.run("check", code=1).out.startswith(f"{path}:{line}: error: ")


@pytest.mark.parametrize("form", ["text", "json", "github"])
def test_a_secret_is_never_echoed(project, form):
    key = "AKIA" + "Q3ZT7KM2XW5RB4HN"
    note(project, "a", f"created_at: {TOKEN}\npinned: {key}\n")
    project.write(".devcontext/project.md", f"Deploy with {TOKEN}\n")
    done = project.run("check", "--format", form, code=1)
    assert "project.md" in done.out and not any(each.lower() in (done.out + done.err).lower() for each in (TOKEN, key))


def test_a_broken_config_fails_and_stops_every_fix(project):
    project.write(".devcontext/config.json", '{\n"recency_half_life_days": "soon"}')
    path = note(project, "a", body="Tw\u200bo.")
    assert findings(project, "--fix") == [(".devcontext/config.json", 2, "config"), (path, 5, "hidden-character")]


def test_links_out_of_the_repository_are_named_and_not_followed(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.md").write_text(f"{TOKEN}\u200b")
    (project.root / ".devcontext/project.md").unlink()
    for name, target in (("decisions", outside), ("project.md", outside / "a.md")):
        (project.root / ".devcontext" / name).symlink_to(target)
    assert findings(project, "--fix") == [
        (f".devcontext/{name}", 1, "unreadable") for name in ("decisions", "project.md")
    ]
    assert (outside / "a.md").read_text() == f"{TOKEN}\u200b"


def test_markdown_that_nothing_reads_is_a_warning(project):
    project.write(".devcontext/decisoins/deep/a.md", "# Lost\n")
    project.write(".devcontext/images/a.png", b"\0")
    project.write(".devcontext/README.md", "About this folder\n")
    assert findings(project, code=0) == [(".devcontext/decisoins/deep/a.md", 1, "unknown-folder")]


def test_a_cycle_is_reported_once_and_a_long_chain_is_none(project):
    for at in range(1_100):
        note(project, f"n{at}", f"supersedes: [dec-n{at + 1}]\n" * (at < 1_099))
    for name, older in ("ab", "bc", "ca"):
        note(project, name, f"supersedes: [dec-{older}]\n")
    assert findings(project) == [(".devcontext/decisions/c.md", 4, "supersession-cycle")]


def test_two_branches_that_supersede_one_memory_fail_until_one_is_retired(project):
    old = guard(project)
    rivals = []
    for branch in ("one", "two"):
        switch(project, branch, "main")
        rivals.append(project.memory.supersede(old.id, f"Way {branch}"))
        project.commit()
    project.git("merge", "--no-edit", "one")
    assert [(path, rule) for path, _, rule in findings(project)] == [(each.path, "rival-successors") for each in rivals]
    project.memory.retire(rivals[0].id)
    assert findings(project, code=0) == []


def test_approved_on_one_branch_and_rejected_on_another_fails(project):
    staged = project.memory.propose("decision", "Keep the guard")
    project.commit()
    switch(project, "no", "main")
    project.memory.reject(staged.id, "Wrong")
    project.commit()
    switch(project, "main")
    entry = project.memory.approve(staged.id)
    project.commit()
    project.git("merge", "--no-edit", "no", check=False)
    assert findings(project, "--fix") == [(entry.path, 2, "approved-and-rejected")]


def test_stale_and_pending_fail_only_by_flag(project):
    entry = guard(project)
    staged = project.memory.propose("task", "Add metrics")
    project.git("mv", FILE, "src/events.py")
    line = project.read(entry.path).split("\n").index("related_files:") + 2
    assert findings(project, "--stale", code=0) == [(entry.path, line, "moved")]
    project.write(FILE, UNGUARDED)
    assert findings(project, code=0) == []
    assert findings(project, "--stale") == [(entry.path, line, "stale")]
    assert findings(project, "--pending") == [(staged.path, 2, "pending")]


def test_private_memory_neither_appears_nor_changes_the_result(project):
    shared = guard(project)
    private = project.memory.supersede(shared.id, "My own way", scope="local")
    project.memory.propose("task", "My own task", scope="user")
    project.write(".git/devcontext/decisions/mine.md", "---\ntitle: unclosed\n")
    project.write(FILE, UNGUARDED)
    linking = note(project, "a", f"links: [{private.id}]\n")
    found = findings(project, "--stale", "--pending")
    assert [(path, rule) for path, _, rule in found] == [(linking, "broken-link"), (shared.path, "stale")]
    done = project.run("check", "--stale", "--pending", "--format", "github", code=1)
    assert "mine" not in done.out and "My own" not in done.out and done.err == ""
    assert "check --scope local" in project.run("check", code=1).err
    assert "mine.md:1: error" in project.run("check", "--scope", "local", code=1).out
    project.run("check", "--scope", "local", "--format", "github", code=2)


def test_annotations_keep_names_and_text_as_data(project):
    project.write(".devcontext/decisions/a,b:100%\n::error::x.md", "---\ncreated_at: 5%0A::stop-commands::x\n---\n")
    annotation, _ = project.run("check", "--format", "github", code=1).out.splitlines()
    place = "file=.devcontext/decisions/a%2Cb%3A100%25%0A%3A%3Aerror%3A%3Ax.md,line=2,title=devcontext%3A bad-value"
    assert annotation.startswith(f"::error {place}::") and "5%250A::stop-commands" in annotation


def test_fix_gives_the_copy_a_new_id_and_not_the_original(project):
    entry = guard(project)
    copy = ".devcontext/decisions/a.md"
    shutil.copy(project.root / entry.path, project.root / copy)
    assert findings(project) == [(copy, 2, "duplicate-id")]
    assert f"Fixed {copy}: gave this copy" in project.run("check", "--fix").out
    assert project.memory.get(entry.id).path == entry.path
    assert len({each.id for each in project.memory.memories()}) == 2


def test_fix_masks_secrets_and_drops_hidden_characters_but_spares_a_broken_file(project):
    text = f"# Ke\u200bep 👩\u200d💻\r\nUse {TOKEN}\u2028now\r\n"
    project.write(".devcontext/decisions/a.md", text)
    project.write(".devcontext/decisions/b.md", "---\n" + text)
    assert "rotate it" in project.run("check", "--fix", code=1).out
    assert project.read(".devcontext/decisions/a.md") == "# Keep 👩\u200d💻\r\nUse [REDACTED-github-token] now\r\n"
    assert project.read(".devcontext/decisions/b.md") == "---\n" + text


def test_fix_tidies_candidates_that_a_merge_left_behind(project):
    staged = project.memory.propose("decision", "Keep the guard")
    text = project.read(staged.path)
    project.memory.approve(staged.id)
    project.write(staged.path, text)
    note(project, "a", "candidate: true\n")
    assert [rule for _, _, rule in findings(project, code=0)] == ["reviewed-candidate", "misplaced-candidate"]
    assert findings(project, "--fix", code=0) == []
    assert [path.name for path in project.root.glob(".devcontext/candidates/*.md")] == ["a.md"]
    assert project.waiting() == ["About a"]


def test_fix_keeps_a_candidate_that_says_something_else(project):
    note(project, "a")
    path = note(project, "a", "type: decision\n", "Another claim.", folder="candidates")
    assert findings(project, "--fix", code=0) == [(path, 2, "hidden-candidate")]
