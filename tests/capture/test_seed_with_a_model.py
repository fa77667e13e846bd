"""A capture model words and filters what `seed` finds."""

import json

from chat_server import Refusal

REASONS = [
    "On Windows, `os.replace` fails if a scanner has the target open, so the rename must be retried.",
    "Some proxies strip the `Idempotency-Key` header, so we cannot rely on it and must compare event ids.",
    "Safari does not send a cookie that has no `SameSite` value, so we cannot leave it out and must set it.",
]


def history(project):
    for number, reason in enumerate(REASONS):
        project.write(f"src/part{number}.py", f"def work(thing):\n    return careful_step_{number}(thing)\n")
        project.commit(f"Use a careful step\n\n{reason}")
    # Best first, as the model gets them. A path for each, since a first run holds weaker ones back.
    return [project.json("seed", "--dry-run", f"src/part{number}.py")["data"]["candidates"][0] for number in (1, 2, 0)]


def memory(number, evidence, **more):
    return {
        "number": str(number),
        "type": "decision",
        "title": f"Worded {number}",
        "content": "Why.",
        "evidence": evidence,
    } | more


def test_the_model_words_and_filters_but_must_quote_its_own_passage(project, model):
    first, second, _ = history(project)
    assert not model.requests
    sloppy = first["evidence"][0].upper().replace("`", "")[:60]
    answer = [memory(1, sloppy, files=["elsewhere.py"]), memory(2, first["evidence"][0]), memory(9, REASONS[0])]
    model.script = [json.dumps({"memories": answer})]
    result = project.json("seed")["data"]
    (staged,) = project.memory.candidates()
    assert (staged.type, staged.title, list(staged.evidence)) == ("decision", "Worded 1", first["evidence"])
    assert (list(staged.related_files), list(staged.related_commits)) == (
        first["related_files"],
        first["related_commits"],
    )
    assert (result["calls"], result["dropped"]) == (1, 2) and second["evidence"][0] in model.prompts[0]

    project.memory.reject(staged.id)
    assert project.json("seed")["data"]["calls"] == 0
    titles = [each["title"] for each in project.json("seed", "--extractor", "rules")["data"]["candidates"]]
    assert len(titles) == 2 and first["title"] not in titles


def test_a_model_that_fails_stages_nothing_and_loses_nothing(project, model):
    history(project)
    model.script = [Refusal(401)]
    assert "--extractor rules" in project.run("seed", code=1).out and not project.waiting()
    model.script = [json.dumps({"memories": []})]
    assert project.json("seed")["data"]["dropped"] == 3
