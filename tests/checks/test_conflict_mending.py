"""`check --fix` in the middle of real merges."""

import pytest
from scenes import FILE, RETRIED, SYMBOL, findings, freshness, guard, note, switch


def collide(project, ours, theirs):
    for branch, act in (("theirs", theirs), ("ours", ours)):
        switch(project, branch, "main")
        project.git("config", "user.name", branch)
        act()
        project.commit()
    assert "CONFLICT" in project.git("merge", "theirs", check=False)


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("kind", ["decision", "session"])
def test_two_approvals_become_one(project, style, kind):
    project.git("config", "merge.conflictStyle", style)
    staged = project.memory.propose(kind, "Keep the guard", "Events arrive twice.", files=[SYMBOL])
    project.commit()

    def approve_long_ago():
        entry = project.memory.approve(staged.id)
        old = project.read(entry.path)
        at = old.rindex(entry.approved_at)
        project.write(entry.path, old[:at] + "2020" + old[at + 4 :])

    def approve_new_code():
        project.write(FILE, RETRIED)
        project.memory.approve(staged.id)

    collide(project, approve_new_code, approve_long_ago)
    assert [rule for _, _, rule in findings(project)] == ["conflict"]
    assert "git add" in project.run("check", "--fix").out
    entry = project.memory.get(staged.id)
    assert (entry.approved_by, entry.approved_at[:4], entry.content) == ("theirs", "2020", "Events arrive twice.")
    assert entry.freshness == "fresh"


def test_the_fingerprint_that_fits_the_merged_code_wins(project):
    staged = project.memory.propose("decision", "Keep the guard", files=[SYMBOL])
    project.commit()

    def approve_new_code():
        project.write(FILE, RETRIED)
        project.memory.approve(staged.id)

    collide(project, lambda: project.memory.approve(staged.id), approve_new_code)
    project.run("check", "--fix")
    assert freshness(project, staged) == "fresh"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_tags_keep_both_sides_additions_and_removals(project, newline):
    entry = guard(project, tags=["payments", "old"])
    before = project.read(entry.path).replace("\n", newline)
    project.write(entry.path, before)
    project.commit()
    collide(
        project,
        lambda: project.memory.edit(entry.id, tags=["payments", "old", "ours"]),
        lambda: project.memory.edit(entry.id, tags=["payments", "theirs"]),
    )
    project.run("check", "--fix")
    assert project.read(entry.path) == before.replace("payments, old", "payments, ours, theirs")


@pytest.mark.parametrize("key", ["content", "title", "status", "source"])
def test_a_true_conflict_is_left_byte_for_byte(project, key):
    entry = guard(project, tags=["payments"])
    sides = "disputed", "retired"
    collide(project, *(lambda side=side: project.memory.edit(entry.id, tags=[side], **{key: side}) for side in sides))
    before = project.read(entry.path)
    assert [rule for _, _, rule in findings(project, "--fix")] == ["conflict"]
    assert project.read(entry.path) == before


def test_a_conflict_inside_a_code_fence_fails_while_the_merge_is_open(project):
    entry = project.memory.add("procedure", "Release", "```\nmake\n```")
    project.commit()
    collide(project, *(lambda side=side: project.memory.edit(entry.id, content=f"```\n{side}\n```") for side in "ab"))
    assert [rule for _, _, rule in findings(project, "--fix")] == ["conflict"]


def test_two_rejections_keep_both_reasons(project):
    staged = project.memory.propose("decision", "Drop the guard")
    project.commit()
    collide(project, *(lambda why=why: project.memory.reject(staged.id, why) for why in ("Unsafe", "Untrue")))
    project.run("check", "--fix")
    assert "Unsafe; Untrue" in project.memory.propose("decision", "Drop the guard").notes[0]


def test_markers_that_an_editor_padded_are_still_read(project):
    path = note(project, "a", "<<<<<<< HEAD \ntags: [a]\n=======  \ntags: [b]\n>>>>>>> topic \n")
    project.run("check", "--fix")
    assert project.read(path) == "---\nid: dec-a\ntitle: About a\ntags: [a, b]\n---\nText.\n"
