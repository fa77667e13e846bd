from pathlib import Path

import pytest

from devcontext.capture.extractors.rules import stated_in


def test_the_development_turns_stay_well_judged():
    lines = Path(__file__).with_name("development_turns.txt").read_text(encoding="utf-8").splitlines()
    kept = [line[0] for line in lines if line[0] != "#" and list(stated_in(line[2:].replace("\\n", "\n")))]
    assert kept.count("+") / len(kept) >= 0.95
    assert kept.count("+") / sum(line[0] == "+" for line in lines) >= 0.8


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("No, we use pnpm here, not npm.", [("convention", "We use pnpm here, not npm", "")]),
        (
            "remember that the staging database is wiped on Sundays",
            [("knowledge", "The staging database is wiped on Sundays", "")],
        ),
        (
            "Never log bodies. They hold card numbers. Now fix the test.",
            [("convention", "Never log bodies", "Never log bodies. They hold card numbers.")],
        ),
        (
            "Open schema.sql. Never edit it by hand.",
            [("convention", "Never edit it by hand", "Open schema.sql. Never edit it by hand.")],
        ),
        (
            "We decided against GraphQL because it is hard to cache.",
            [("decision", "We decided against GraphQL because it is hard to cache", "")],
        ),
        (
            "Team rules:\n- one class per file\n- never use eval",
            [("convention", "one class per file", ""), ("convention", "Never use eval", "")],
        ),
        ("Add an export page:\n- dates must be ISO\n- never include deleted rows", []),
        ("What is this?\n```\n# We always use tabs.\nNever call this twice.\n```", []),
        ("Never use the cache. Just for now.", []),
    ],
)
def test_a_statement_comes_with_what_explains_it(message, expected):
    found = list(stated_in(message))
    assert [each[:3] for each in found] == expected
    assert all(each.evidence in message for each in found)


def test_the_paths_that_a_rule_names_are_offered_as_its_files():
    [found] = stated_in("Never import from src/legacy/ in app.py.")
    assert found.files == ("src/legacy/", "app.py")


@pytest.mark.parametrize(
    "message", ["", ":", ". . .", "`" * 8_000, '"' * 8_000, "no, " * 2_000, "a/" * 4_000, "- \n- \n1."]
)
def test_odd_messages_give_nothing(message):
    assert not list(stated_in(message))
