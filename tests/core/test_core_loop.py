import pytest
from projects import Project


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_proposes_a_person_approves_and_git_carries_it(project, mode):
    project.git("branch", "before")
    with project.agent("claude-code", mode=mode) as agent:
        staged = agent.call(
            "record_discovery",
            title="Stripe delivers webhooks twice",
            content="The guard in handle_event drops the second copy.",
            files=["src/payment/webhook.py"],
        )
        assert "Staged [disc-" in staged
        assert "Stripe" not in agent.call("search", query="webhooks") + project.run("ask", "webhooks").out

        shown = project.spawn("review", stdin="y\n").out
        assert "author: claude-code" in shown and "drops the second copy" in shown and "1 approved" in shown
        project.commit()
        assert "(discovery) Stripe delivers" in agent.call("search", query="refactor webhook processing")

        [found] = Project(project.clone("fresh").root).json("ask", "refactor webhook processing")["data"]
        assert (found["author"], found["approved_by"]) == ("claude-code", "reviewer")
        assert (found["freshness"], found["trust"], found["scope"]) == ("fresh", "merged", "project")

        project.git("checkout", "-q", "before")
        assert "Stripe" not in agent.call("search", query="refactor webhook processing")
