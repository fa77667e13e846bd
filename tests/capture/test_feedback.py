import pytest


@pytest.fixture
def steps(project):
    made = project.memory.add("procedure", "Reset the database", "Run `make reset`.", confidence=0.65)
    project.commit()
    return made


def report(project, memory, *outcomes):
    return [project.memory.feedback(memory.id, outcome) for outcome in outcomes][-1]


@pytest.mark.parametrize(
    ("outcomes", "confidence", "label", "action"),
    [
        (["success"], 0.8, "recommended", ["rate"]),
        (["success"] * 4, 1.0, "recommended", ["rate"]),
        (["success", "failure"], 0.6, "ask the user to confirm", []),
        (["failure"], 0.45, "doubtful", ["rate"]),
        (["failure"] * 2, 0.25, "FAILING", ["dispute"]),
        (["failure"] * 5, 0.0, "FAILING", ["dispute"]),
        (["failure", "failure", "success"], 0.4, "doubtful", ["rate"]),
    ],
)
def test_reports_move_confidence_in_this_clone_only(project, steps, outcomes, confidence, label, action):
    assert report(project, steps, *outcomes).confidence == confidence
    assert f"confidence {confidence:.2f}, {label}" in project.run("ask", "reset database").out
    assert [(each.action, each.confidence) for each in project.memory.candidates()] == [
        (each, confidence) for each in action
    ]
    assert project.git("status", "--porcelain") == "" and project.memory.get(steps.id).confidence == 0.65


def test_approval_writes_the_figure_and_no_report_counts_twice(project, steps):
    for outcome in ("failure", "success", "failure", "success", "success", "failure", "success"):
        result = report(project, steps, outcome)
        if result.candidate:
            project.memory.approve(result.candidate)
    assert result.confidence == 0.65
    project.memory.edit(steps.id, confidence=0.65)
    assert project.memory.get(steps.id).local_confidence is None
    assert report(project, steps, "success").confidence == 0.8


def test_approving_the_dispute_marks_the_file(project, steps):
    approved = project.memory.approve(report(project, steps, "failure", "failure").candidate)
    assert (approved.status, approved.confidence) == ("disputed", 0.25)


def test_a_session_counts_once(project, steps):
    first, second = (
        project.json("feedback", steps.id, each, "--session", "monday")["data"] for each in ("worked", "failure")
    )
    assert (first["counted"], second["counted"], second["confidence"]) == (True, False, 0.8)


def test_an_agents_connection_is_one_session(project, steps):
    with project.agent() as agent:
        assert "0.80 (recommended)" in agent.call("record_feedback", id=steps.id, outcome="success")
        assert "already counted" in agent.call("record_feedback", id=steps.id, outcome="success")
        assert "success" in agent.refused("record_feedback", id=steps.id, outcome="splendid")
    with project.agent() as agent:
        assert "0.95" in agent.call("record_feedback", id=steps.id, outcome="success")


def test_a_retired_procedure_is_not_brought_back_by_a_dispute(project, steps):
    project.memory.retire(steps.id, "Gone")
    assert report(project, steps, "failure", "failure").candidate == "" and not project.waiting()


def test_an_agents_procedure_starts_at_0_65_at_most(project):
    assert (
        project.memory.candidate(project.memory.propose("procedure", "Deploy", confidence=0.99).id).confidence == 0.65
    )


def test_relevance_breaks_a_near_tie_and_no_more(project):
    for title in ("Webhook retries use backoff", "Webhook retries use jitter", "Webhook secrets rotate"):
        project.memory.add("knowledge", title)
    first, second, poor = project.memory.ask("webhook retries")
    report(project, first, "irrelevant")
    report(project, second, "helpful")
    report(project, poor, *["helpful"] * 20)
    assert project.titles("webhook retries") == [second.title, first.title, poor.title] and not project.waiting()


def test_a_damaged_log_spoils_only_its_own_lines(project, steps):
    odd = f'{{"id": "{steps.id}", "outcome": [], "session": 1, "at": 2, "base": 0.65}}\n{{"id": []}}\n{{"cut'
    project.write(".git/devcontext/feedback.jsonl", odd)
    assert report(project, steps, "success").confidence == 0.8
