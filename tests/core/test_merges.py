"""Branches merge cleanly, no unreviewed file is recalled, and no reviewed one returns to the queue."""

import pytest


def recalled(project):
    return sorted(entry.title for entry in project.memory.memories())


def land(project, branch, how):
    project.git("checkout", "-q", branch)
    if how == "rebase":
        project.git("rebase", "main")
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash" if how == "squash" else "--no-edit", branch)
    project.commit()


def test_two_offline_clones_merge_without_conflict(project):
    other = project.clone("other")
    for clone in (project, other):
        with clone.memory.batch():
            for number in range(20):
                clone.memory.add("decision", f"Same title {number}")
        clone.commit()
    other.git("pull", "-q", "--no-rebase", "--no-edit")
    assert other.memory.memories().total == 40


@pytest.mark.parametrize("keeps_gitkeep", [True, False])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_one_branch_empties_the_queue_while_another_adds_to_it(project, how, keeps_gitkeep):
    if not keeps_gitkeep:
        project.git("config", "merge.directoryRenames", "true")
        project.git("rm", "-q", ".devcontext/candidates/.gitkeep")
    first = project.memory.propose("decision", "Reviewed", "A long enough text for git to see a rename.\n" * 20)
    project.commit()
    project.git("checkout", "-qb", "agent")
    project.memory.propose("decision", "Unreviewed")
    project.commit()
    project.git("checkout", "-q", "main")
    project.memory.approve(first.id)
    project.commit()
    land(project, "agent", how)
    assert (recalled(project), project.waiting()) == (["Reviewed"], ["Unreviewed"])
    assert ("/candidates/" in project.memory.candidates()[0].path) == keeps_gitkeep
    project.run("review", "--approve-all")
    assert (recalled(project), project.waiting()) == (["Reviewed", "Unreviewed"], [])


def test_stacked_branches_that_are_squashed_bring_nothing_back(project):
    task = project.memory.add("task", "Task", files="src/auth/login.py")
    project.commit()
    project.git("checkout", "-qb", "lower")
    approved, rejected = (project.memory.propose("decision", title, "Private words") for title in ("Yes", "No"))
    confirmed = project.memory.propose_change(task.id, "confirm", "Still so")
    project.commit()
    project.git("checkout", "-qb", "upper")
    project.write("more.txt", "more")
    project.commit()
    project.git("checkout", "-q", "lower")
    project.run("review", "--approve", approved.id, confirmed.id, "--reject", rejected.id, "--reason", "Untrue")
    project.commit()
    land(project, "lower", "squash")
    land(project, "upper", "squash")

    clone = project.clone("teammate")
    assert (clone.root / rejected.path).exists()
    assert (recalled(clone), clone.waiting()) == (["Task", "Yes"], [])
    assert "Private" not in clone.read(f".devcontext/rejected/{rejected.id}.json")
    assert "Untrue" in clone.memory.propose("decision", "No", "Private words").notes[0]


def test_approved_on_one_branch_and_rejected_on_another_reads_as_disputed(project):
    staged = project.memory.propose("decision", "Contested")
    project.commit()
    project.git("checkout", "-qb", "no")
    project.memory.reject(staged.id)
    project.commit()
    project.git("checkout", "-q", "main")
    project.memory.approve(staged.id)
    project.commit()
    project.git("merge", "--no-edit", "no", check=False)
    # Where git sees a rename it stops to ask, and this is the answer that keeps both sides.
    project.commit()
    assert project.memory.get(staged.id).status == "disputed"
    assert "DISPUTED" in project.run("ask", "contested").out
