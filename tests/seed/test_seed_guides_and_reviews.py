"""What `seed` finds in CONTRIBUTING and in saved review comments."""

import codecs
import json

import pytest
from histories import quotes, seeded, two_runs
from projects import Project

GUIDE = """# Contributing

Thanks for helping! Please be kind, and always write good tests.

## Reporting a bug

You must include the output of `shop --version`.

## Code

- Never call `datetime.now()` in `src/payment`, because the tests
  freeze the clock through `clock.today()`.
- Internal functions should be prefixed with `shop__`.
- Library code must not call `print()`.
- Write to <lead@example.com> before you change `SCHEMA`, and never skip that.

```sh
# You must never run `make clean` here
```

<!-- Reviewers must use `lgtm`. -->

## Tests

Each new test must be registered with `@case`.

## Commits

The subject of a commit must stay under 50 characters.
"""


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_the_particular_rules_of_a_guide_are_found_and_anchored(project, saved):
    project.write(".github/CONTRIBUTING.md", saved(GUIDE))
    project.write("tests/test_shop.py", "pass\n")
    project.write("docs/testing.md", "You must pass `runner=` to test your own plugin.\n")
    found = {each["evidence"][0]: each["related_files"] for each in two_runs(project)}
    clock = "Never call `datetime.now()` in `src/payment`, because the tests freeze the clock through `clock.today()`."
    assert found == {
        clock: ["src/payment"],
        "Library code must not call `print()`.": ["src"],
        "Internal functions should be prefixed with `shop__`.": ["src"],
        "Each new test must be registered with `@case`.": ["tests"],
        "The subject of a commit must stay under 50 characters.": [],
    }
    assert [each.triggers for each in project.memory.candidates() if not each.related_files] == [("git commit",)]
    assert seeded(project) == []


def test_a_rejected_rule_does_not_return_under_another_sentence_of_its_paragraph(project):
    weak, firm = "Library code should avoid `print()`.", "Never call `print()`; you must use `log.info()` instead."
    project.write("CONTRIBUTING.md", f"# Contributing\n\n{weak}\n")
    (first,) = seeded(project)
    project.write("CONTRIBUTING.md", f"# Contributing\n\n{firm} {weak}\n")
    project.commit("Say what to use")
    project.memory.reject(first["id"], "the linter says so")
    assert seeded(project) == []
    assert quotes(Project(project.clone("other").root)) == [firm]


def test_a_guide_in_restructuredtext_with_a_command_to_run(project):
    project.write("api/schema.proto", "message A {}\n")
    project.write("tests/test_shop.py", "pass\n")
    project.write(
        "docs/contributing/code.rst",
        "Code\n====\n\nAfter you change ``api/schema.proto``, you must regenerate the stubs:\n\n"
        ".. code-block:: sh\n\n   make stubs\n\nTo see the docs, you need to open them:\n\n   make html\n\n"
        "Slow `tests <https://example.com>`__ should be marked with ``@slow``. This keeps the suite quick.\n",
    )
    project.write("docs/contributing/releasing.md", "You must never push a tag without `make dist`.\n")
    assert {each["title"]: each["related_files"] for each in two_runs(project)} == {
        "After you change `api/schema.proto`, you must regenerate the stubs: `make stubs`": ["api/schema.proto"],
        "Slow tests should be marked with `@slow`": ["tests"],
    }


def test_a_rule_about_the_change_log_is_for_whoever_changes_the_code(project):
    project.write("CHANGELOG.md", "# Changes\n")
    project.write("CONTRIBUTING.md", "Every change that users can see must have a changelog entry in `CHANGELOG.md`.\n")
    assert [each["related_files"] for each in seeded(project)] == [["src"]]


def guide_rules(project, text, path="CONTRIBUTING.md"):
    project.write(path, text)
    return two_runs(project)


CLOCK = "Library code must never call `datetime.now()`, because that breaks the frozen clock."


@pytest.mark.parametrize(
    "path",
    ["Documentation/CodingGuidelines", "doc/dev-guide/src/code.md", "docs/developer/rules.rst", "doc/hacking.asciidoc"],
)
def test_guides_are_found_where_projects_keep_them(project, path):
    assert [each["related_files"] for each in guide_rules(project, CLOCK, path)] == [["src"]]


def test_a_page_is_not_passed_over_for_a_word_in_its_title(project):
    assert len(guide_rules(project, f"# Contributing to Issue Reporter\n\n## Code\n\n{CLOCK}\n")) == 1


def test_a_short_section_of_prose_is_one_memory(project):
    more = "You must not call `time.time()` either. Use `clock.today()` instead."
    text = f"# Contributing\n\n## Time\n\n{CLOCK}\n\n{more}\n\nAsk <ann@example.com> for more.\n"
    (found,) = guide_rules(project, text)
    source = 'From CONTRIBUTING.md, under "Contributing > Time".'
    assert found["content"] == f"{CLOCK}\n\n{more}\n\nAsk for more.\n\n{source}"


def test_a_rule_comes_with_its_list_and_the_items_are_not_offered_again(project):
    rule = "If you add a new source file, it must be registered in two places:"
    items = "- `Makefile.am`: you must add it to `SOURCES`.\n\n- `CMakeLists.txt`, for the Windows build."
    (found,) = guide_rules(project, f"{rule}\n\n{items}\n")
    assert rule in found["content"] and "`Makefile.am`: you must add it to `SOURCES`." in found["content"]


def test_an_item_comes_with_the_line_that_introduces_its_list(project):
    filler = "- Some other point that is made at length, and that gives no order at all.\n" * 20
    (found,) = guide_rules(
        project, f"Every new command:\n\n- Must not call `sys.exit()`, so use `Abort` instead.\n{filler}"
    )
    assert found["title"] == "Every new command: Must not call `sys.exit()`, so use `Abort` instead"
    assert found["content"].startswith("Every new command:\n\n- Must not call") and "other" not in found["content"]


def test_code_in_restructuredtext_is_fenced_and_gives_no_rule(project):
    text = f"{CLOCK} Write this:: \n\n  # You must never remove the `today` call here.\n  clock.today()\n"
    (found,) = guide_rules(project, text, "HACKING.rst")
    code = "```\n# You must never remove the `today` call here.\nclock.today()\n```"
    assert found["content"] == f"{CLOCK} Write this:\n\n{code}\n\nFrom HACKING.rst."


def test_the_rows_of_a_table_are_no_rules(project):
    assert guide_rules(project, f"Name | Rule\n---|---\n`now` | {CLOCK}\n") == []


def test_a_rule_is_not_anchored_to_the_file_where_something_is_to_be_written_down(project):
    project.write("docs/options.md", "# Options\n")
    rule = "Every new public option must be documented in `docs/options.md`, otherwise the build fails."
    (found,) = guide_rules(project, rule)
    assert "src" in found["related_files"] and "docs/options.md" not in found["related_files"]


@pytest.mark.parametrize(
    ("paths", "anchor"),
    [
        (["tests/run.sh", *(f"src/_tests/test_{name}.py" for name in "abc")], "src/_tests"),
        (["one/__tests__/a.js", "two/__tests__/b.js"], "**/__tests__/**"),
        (["src/shop_test.go", "test/run.sh"], "**/*_test.go"),
    ],
)
def test_a_rule_about_tests_goes_where_most_of_them_are(project, paths, anchor):
    for path in paths:
        project.write(path, "\n")
    (found,) = guide_rules(project, "Tests must never use `sleep`, because that makes them flaky.")
    assert found["related_files"] == [anchor]
    memory = project.memory.approve(found["id"])
    assert [each.id for each in project.memory.file_context(paths[0 if "*" in anchor else -1])] == [memory.id]


def test_an_icon_is_not_in_the_title_and_a_role_keeps_its_meaning(project):
    project.write("CONTRIBUTING.rst", ":warning: Public docstrings must follow :pep:`257` in every module.\n")
    assert seeded(project)[0]["title"] == "Public docstrings must follow `PEP 257` in every module"


def test_rules_that_everybody_would_be_shown_come_a_few_at_a_time(project):
    rules = ["Pull requests must be opened by a human.", "The subject of a commit must stay under 50 characters."]
    project.write("CONTRIBUTING.md", "\n\n".join(rules))
    first = project.json("seed")["data"]
    assert len(first["candidates"]) == 1 and first["has_more"]
    assert {*first["candidates"][0]["evidence"], *quotes(project)} == set(rules)


def test_a_guide_that_cannot_be_read_is_named_and_one_that_links_out_is_not_followed(project, tmp_path):
    project.write("CONTRIBUTING.md", b"\x89PNG\0\0")
    (tmp_path / "outside.md").write_text("Secrets must start with `x_`.")
    (project.root / "HACKING.md").symlink_to(tmp_path / "outside.md")
    done = project.run("seed")
    assert "CONTRIBUTING.md was passed over: it holds binary data" in done.err and not project.waiting()


def comment(number, body, pull=1, login="rita", path="src/payment/webhook.py", to=None, **user):
    return {
        "id": number,
        "body": body,
        "user": {"login": login, "type": "User"} | user,
        "path": path,
        "diff_hunk": "@@ -1,2 +1,2 @@\n def handle_event(event, seen):\n+    if event.id in seen:",
        "original_commit_id": "a" * 40,
        "pull_request_url": f"https://api.github.com/repos/o/r/pulls/{pull}",
    } | ({"in_reply_to_id": to} if to else {})


RECURS = "Please use `log.event` instead of `print` for diagnostics."
ACCEPTED = "We never log the event body, because it holds card numbers."
COMMENTS = [
    comment(1, RECURS),
    comment(2, "Use `log.event` instead of `print` for diagnostics here.", 2, "sam", "src/auth/login.py"),
    comment(3, f"{ACCEPTED} Ask ann@example.com.\n```suggestion\npass\n```", 3),
    comment(4, "Good catch, fixed.", 3, "al", to=3),
    comment(5, "We always retry a failed charge three times.", 4),
    comment(6, "We never keep sessions in the database table.", 5),
    comment(7, "Done, but I don't agree with that.", 5, "al", to=6),
    comment(8, "This line should not be indented so far.", 6),
    comment(9, "Done", 6, "al", to=8),
    comment(10, "Never compare floats with `==` in Python code.", 7, "reviewer-ai", type="Bot"),
    comment(11, "Never compare floats with `==` in Python code.", 8, "lint[bot]"),
    comment(12, "Fixed", 8, "al", to=11),
    comment(13, "We never import the old billing module at the top.", 9, path="src/gone.py"),
    comment(14, "Done", 9, "al", to=13),
    comment(15, "We always sort the keys of a payload first.", 10),
    comment(16, "Done", 10, to=15),
    comment(17, "Avoid the bare `except` clause in a handler.", 11),
    comment(18, "Avoid the bare `except` clause in a handler.", 11),
    {"id": 19, "body": None, "user": None},
]
SAVED = {
    "one list": json.dumps(COMMENTS).encode(),
    "a list for each page": (json.dumps(COMMENTS[:3]) + json.dumps(COMMENTS[3:])).encode(),
    "--slurp": json.dumps([COMMENTS[:3], COMMENTS[3:]], indent=2).encode(),
    "--jq": "\r\n".join(map(json.dumps, COMMENTS)).encode(),
    "PowerShell": json.dumps(COMMENTS).encode("utf-16"),
    "byte order mark": codecs.BOM_UTF8 + json.dumps(COMMENTS).encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_only_what_recurs_or_was_accepted_is_taken_from_reviews(project, tmp_path, saved):
    (path := tmp_path / "reviews.json").write_bytes(SAVED[saved])
    recurring, accepted = seeded(project, "--reviews", path)
    assert (recurring["evidence"][0], recurring["related_files"]) == (RECURS, ["src"])
    assert "2 pull requests (#1, #2)" in recurring["content"]
    assert (accepted["evidence"], accepted["related_files"]) == ([ACCEPTED], ["src/payment/webhook.py#handle_event"])
    assert "example.com" not in accepted["content"] and "suggestion" not in accepted["content"]
    assert quotes(project, "--reviews", path) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "cannot be read"),
        (json.dumps(COMMENTS)[:-40], "is not whole JSON"),
        ('{"message": "Not Found", "status": "404"}', "GitHub said: Not Found"),
        ('[{"title": "A pull request", "body": "Text"}]', "holds no review comments"),
        ("[" * 100_000, "is not whole JSON"),
    ],
    ids=["missing", "cut short", "an error", "pull requests", "nested"],
)
def test_a_wrong_file_of_reviews_gets_the_cause_and_the_command(project, tmp_path, data, cause):
    if data:
        (tmp_path / "reviews.json").write_text(data)
    error = project.run("seed", "--reviews", tmp_path / "reviews.json", code=1).err
    assert cause in error and "gh api --paginate" in error and not project.waiting()
