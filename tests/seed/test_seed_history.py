"""What `seed` finds in commits, and what it leaves alone."""

import pytest
from histories import RETRY, SAVE, STRIPE, WINDOWS, change, quotes, revert, seeded, stripe, windows
from projects import Project

from devcontext.agents import deny_rules


def test_a_reason_becomes_a_candidate_with_its_quote_commit_and_symbol(project):
    commit = windows(project, WINDOWS.replace("has the", "has\nthe") + "\n\nSigned-off-by: A <a@example.com>")
    done = project.run("seed")
    (candidate,) = project.memory.candidates()
    assert candidate.title == WINDOWS.rstrip(".") and candidate.evidence == (WINDOWS,)
    assert (candidate.related_commits, candidate.related_files) == ((commit,), ("src/store/disk.py#save",))
    assert f"[{candidate.id}]" in done.out and "devcontext review" in done.out
    assert not project.git("status", "--porcelain") and not project.titles("rename retried")
    memory = project.memory.approve(candidate.id)
    assert (memory.scope, memory.freshness) == ("project", "fresh")
    assert [each.id for each in project.memory.file_context("src/store/disk.py")] == [memory.id]


def test_a_sentence_that_leans_on_the_subject_is_joined_to_it(project):
    windows(project, "This is because Windows cannot replace a file that a scanner has open.")
    title = "Retry the rename of a draft, because Windows cannot replace a file that a scanner has open"
    assert [each["title"] for each in seeded(project)] == [title]


def test_lines_are_followed_through_a_move_and_a_formatter(project):
    windows(project)
    project.git("mv", "src/store", "lib")
    change(project, "lib/disk.py", SAVE.format("retry_on_error( os.replace,draft,target, )"), "Move it")
    assert [each["related_files"] for each in seeded(project)] == [["lib/disk.py#save"]]


def test_a_reason_whose_lines_are_gone_is_left_out(project):
    windows(project)
    assert quotes(project, "--dry-run") == [WINDOWS]
    project.write("src/store/disk.py", SAVE.format("database.put(target, draft)"))
    assert quotes(project) == []


FLUSH = (
    "def close(channel):\n    channel.stop_reading()\n{}    channel.release_buffers()\n    notify_waiters(channel)\n"
)
SHUTDOWN = "    channel.shutdown_socket()\n"
RESET = "On Windows, `shutdown` resets the connection and the peer loses unread data, so we must not call it here."


def test_a_reason_for_taking_a_line_out_is_found_until_the_line_comes_back(project):
    change(project, "src/net.py", FLUSH.format(SHUTDOWN), "Close channels")
    change(project, "src/net.py", FLUSH.format(""), "Don't shut the socket down", RESET)
    (found,) = seeded(project, "--dry-run")
    assert (found["evidence"], found["related_files"]) == ([RESET], ["src/net.py#close"])
    assert "```diff\n- channel.shutdown_socket()\n```" in found["content"]
    change(project, "src/net.py", FLUSH.format("") + SHUTDOWN, "Close the socket last")
    assert seeded(project) == []


def test_a_reason_for_the_order_of_two_lines_is_found_until_they_change_places_again(project):
    before, after = FLUSH.format(SHUTDOWN), FLUSH.format("") + SHUTDOWN
    change(project, "src/net.py", before, "Close channels")
    change(project, "src/net.py", after, "Don't shut the socket down first", RESET)
    assert [each["related_files"] for each in seeded(project, "--dry-run")] == [["src/net.py#close"]]
    change(project, "src/net.py", before, "Close the socket early")
    assert seeded(project) == []


def test_a_long_argument_is_quoted_to_its_end(project):
    setting = "\n\n".join(["The header is set by the sender, and passes through every proxy on its way to us."] * 18)
    windows(project, f"{STRIPE}\n\n{setting}\n\nSo compare the ids.")
    assert "> So compare the ids." in seeded(project)[0]["content"]


@pytest.mark.parametrize("later", [False, True])
def test_what_a_comment_says_is_left_out(project, later):
    line = f"# On Windows a scanner may have the target open, and then the rename fails.\n    {RETRY}"
    windows(project, line=RETRY if later else line)
    project.write("src/store/disk.py", SAVE.format(line))
    assert quotes(project) == []


@pytest.mark.parametrize(
    ("path", "subject", "body", "author"),
    [
        ("src/disk.py", "Bump the retry library to 2.0", WINDOWS, "A"),
        ("src/disk.py", "chore: retry the rename", WINDOWS, "A"),
        ("src/disk.py", "Retry the rename", WINDOWS, "renovate[bot]"),
        ("tests/test_disk.py", "Retry the rename", WINDOWS, "A"),
        ("t/t0001-disk.sh", "Retry the rename", WINDOWS, "A"),
        ("vendor/disk.py", "Retry the rename", WINDOWS, "A"),
        ("src/disk.py", "Retry the rename", "Previously the rename was not retried. This commit adds a retry.", "A"),
        ("src/disk.py", "Retry the rename", "I think we must retry this for now, but I am not sure why it helps.", "A"),
    ],
)
def test_routine_work_and_narration_are_left_out(project, path, subject, body, author):
    change(project, path, SAVE.format("shutil.move(draft, target)"), "Save drafts")
    change(project, path, SAVE.format(RETRY), subject, body, f"--author={author} <a@example.com>")
    assert quotes(project) == []


def test_code_that_keeps_changing_comes_first_and_the_queue_keeps_the_order(project):
    # After a first run, weaker reasons are offered together.
    stripe(project)
    seeded(project)
    first, second = (WINDOWS, "On Windows, `os.remove` fails if an editor has the draft open, so it must be retried.")
    windows(project, first, path="src/busy.py")
    windows(project, second, path="src/quiet.py", line="retry_on_error(os.remove, draft, target)")
    for busy, order in (("src/busy.py", [first, second]), ("src/quiet.py", [second, first])):
        start = project.git("rev-parse", "HEAD")
        for number in range(20):
            change(project, busy, project.read(busy) + f"X{number} = 1\n", "Add a constant")
        assert quotes(project, "--dry-run") == order
        if busy == "src/busy.py":
            project.git("reset", "--hard", start)
    seeded(project)
    assert [each.evidence[0] for each in project.memory.candidates() if STRIPE not in each.evidence] == [second, first]


HARM = "This broke sign-in, because some browsers drop a cookie that has no `SameSite` value."
CACHED = "def login(user):\n    return cached_cookie_for(user)\n"


def test_a_revert_with_a_real_reason_is_a_failed_attempt(project):
    tried = change(project, "src/auth/login.py", CACHED, "Keep the session in a cookie")
    undone = revert(project, tried, HARM)
    (found,) = seeded(project)
    assert (found["type"], found["evidence"], found["related_commits"]) == ("failed_attempt", [HARM], [undone, tried])
    assert found["title"].startswith('"Keep the session in a cookie" was tried and reverted: This broke sign-in')
    assert found["related_files"] == ["src/auth/login.py#login"]


@pytest.mark.parametrize(
    "reason", ["", "See #12.", "It broke the build.", "Merged by mistake, because it was on the wrong branch."]
)
def test_a_revert_with_no_real_reason_is_not(project, reason):
    revert(project, change(project, "src/auth/login.py", CACHED, "Keep the session in a cookie"), reason)
    assert seeded(project) == []
    assert project.json("import", "git")["data"]["counts"]["imported"] == 0


@pytest.mark.parametrize("subject", ["Keep the session in a cookie (#9)", 'Reland "Keep the session in a cookie"'])
def test_a_change_that_was_made_undone_and_remade(project, subject):
    tried = change(project, "src/auth/login.py", CACHED, "Keep the session in a cookie")
    undone = revert(project, tried, HARM)
    again = change(project, "src/auth/login.py", CACHED.replace("(user)\n", "(user, same_site=LAX)\n"), subject)
    (found,) = seeded(project)
    assert (found["kind"], found["type"], found["related_commits"]) == ("remade", "discovery", [undone, tried, again])


def test_an_attempt_that_came_back_under_another_name_did_not_fail(project):
    revert(project, change(project, "src/auth/login.py", CACHED, "Keep the session in a cookie"), HARM)
    change(project, "src/auth/login.py", CACHED, "Speed up sign-in")
    assert seeded(project) == []


def test_a_function_that_was_fixed_again_and_again(project):
    cases = ["a leading sign", "a decimal comma", "an empty string", "a currency symbol", "Arabic digits"]
    lines = []
    for day, case in enumerate(cases, 1):
        lines.append(f"    if has_{case.split()[-1]}(text):\n        text = without_{case.split()[-1]}(text)\n")
        text = f"def parse_amount(text):\n{''.join(lines)}    return int(text)\n"
        assert seeded(project, "--dry-run") == []
        change(project, "src/money.py", text, f"fix: read amounts with {case}", "", f"--date=2024-03-0{day}T12:00")
    (found,) = seeded(project)
    assert found["title"] == "parse_amount is easy to break: it has needed 5 fixes since 2024"
    assert found["evidence"] == [f"read amounts with {case}" for case in reversed(cases)]
    assert found["related_files"] == ["src/money.py#parse_amount"] and len(found["related_commits"]) == 5


def test_a_second_run_offers_the_next_best_and_never_a_rejected_one(project):
    windows(project)
    stripe(project)
    (first,) = seeded(project, "--limit", "1")
    # Reworded first, so that only its id can tell that this is the one.
    path = project.root / project.memory.candidate(first["id"]).path
    path.write_text(path.read_text().replace("title: ", "title: Reworded ").replace('Reworded "', '"Reworded '))
    assert project.waiting()[0].startswith("Reworded")
    project.memory.reject(first["id"], "not useful")
    (second,) = seeded(project)
    assert {*first["evidence"], *second["evidence"]} == {WINDOWS, STRIPE}
    assert seeded(project) == []
    project.memory.approve(second["id"])
    project.commit("Remember")
    assert "Nothing more" in project.run("seed").out
    clone = Project(project.clone("other").root)
    assert quotes(clone) == first["evidence"]


def test_a_weaker_reason_waits_for_the_second_run(project):
    stripe(project)
    windows(project)
    first = project.json("seed")["data"]
    assert [each["evidence"] for each in first["candidates"]] == [[STRIPE]] and first["has_more"]
    assert quotes(project) == [WINDOWS]


def test_a_run_is_one_step_to_undo(project):
    windows(project)
    stripe(project)
    first = quotes(project)
    project.run("undo")
    assert not project.waiting() and quotes(project) == first


def test_a_commit_that_a_memory_cites_is_not_offered(project):
    project.memory.add("discovery", "Scanners hold files open", commits=[windows(project)[:9]])
    assert seeded(project) == []


def test_paths_narrow_the_run(project):
    windows(project)
    stripe(project)
    assert quotes(project, "--dry-run", "src/payment") == [STRIPE]
    assert quotes(project, "--dry-run", "./src/store/disk.py") == [WINDOWS]
    assert not project.waiting()
    assert [*quotes(project, "."), *quotes(project, ".")] == [STRIPE, WINDOWS]
    assert "src/nowhere is not a file or folder" in project.run("seed", "src/nowhere", code=1).err


def test_no_address_or_secret_is_copied(project):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    body = f"{WINDOWS} Found by <ann@example.com> with {token}.\n\nReported-by: Bo <bo@example.com>"
    windows(project, body, "--author=ann@example.com <ann@example.com>")
    printed = project.run("seed", "--dry-run", "--json").out + project.run("seed", "--json").out
    stored = project.memory.preview(project.memory.candidates()[0].id).text
    assert "Found by" in stored
    assert not any(each in printed + stored for each in ("example.com", token))


def test_names_and_settings_that_change_what_git_prints(project):
    for key, value in {"diff.noprefix": "true", "color.ui": "always", "i18n.logOutputEncoding": "UTF-16"}.items():
        project.git("config", key, value)
    windows(project, WINDOWS.replace("scanner", "scanneré"), path="src/ü ber/[id].py")
    (found,) = seeded(project)
    assert found["related_files"] == ["src/ü ber/[id].py#save"] and "scanneré" in found["title"]


def test_a_history_with_nothing_to_say_gets_a_plain_message(project):
    done = project.run("seed")
    assert "Read 1 commit." in done.out and "nothing was staged" in done.out and not project.waiting()


def test_no_commits_and_no_git(git_repo, tmp_path):
    (tmp_path / "plain").mkdir()
    for root, said in ((git_repo.root, "Read 0 commits."), (tmp_path / "plain", "not a git repository")):
        project = Project(root)
        assert "devcontext init" in project.run("seed", code=1).err
        project.memory.init()
        done = project.run("seed")
        assert said in done.out + done.err and "nothing was staged" in done.out


def test_a_shallow_clone_is_named_and_its_first_commit_is_not_credited_with_every_line(project):
    windows(project)
    clone = Project(project.clone("shallow", "--depth=1").root)
    done = clone.run("seed")
    assert "git fetch --unshallow" in done.err and "nothing was staged" in done.out


def test_a_partial_clone_is_named(project):
    windows(project)
    project.git("config", "uploadpack.allowFilter", "true")
    clone = Project(project.clone("partial", "--filter=blob:none").root)
    assert "partial clone" in clone.run("seed").err


def test_a_long_history_shows_progress(project, monkeypatch):
    monkeypatch.setattr("devcontext.cli.seed.LONG_HISTORY", 3)
    monkeypatch.setattr("devcontext.seed.history._MESSAGES_A_CALL", 2)
    windows(project)
    assert "Reading commits: 2 of 3" in project.run("seed").err


def test_agents_may_run_it_because_it_only_proposes():
    assert "seed" not in deny_rules.COMMANDS


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Retry the rename of a draft", f"* first try\n* address review\n* fix the tests\n\n{WINDOWS}"),
        ("Retry the rename of a draft", "`retry_on_error` is a helper that wraps any call in a loop."),
        ("Add retries to the rename", "This is simpler, and allows us to drop a helper that is no longer used."),
        ("Retry the rename of a draft", "On Windows the following call fails, because `os.replace` needs the file."),
        ("Retry the rename of a draft", "`save` silently copies between two disks, so a reader can see half a file."),
    ],
    ids=["squashed", "what the code shows", "tidying", "its code is missing", "the function before the fix"],
)
def test_a_reason_that_only_justifies_its_commit_is_left_out(project, subject, body):
    change(project, "src/disk.py", SAVE.format("shutil.move(draft, target)"), "Save drafts")
    change(project, "src/disk.py", SAVE.format(RETRY), subject, body)
    assert quotes(project) == []


def test_the_text_has_the_decision_and_the_line_that_was_given_up(project):
    windows(project)
    content = seeded(project)[0]["content"]
    assert content.startswith('The change "Retry the rename of a draft" is still in the code.')
    assert f"\n> {WINDOWS}\n" in content and f"- shutil.move(draft, target)\n+ {RETRY}" in content


STORY = """Some users wrote to us about their drafts last week.

As with the cache last year, `shutil.move` is not atomic between two disks, so a crash can corrupt the draft.
We must never rely on it here, because another thread can read the file in between.

Two ways were open:

- a lock round the whole save
- a rename that is retried

```
OSError: [Errno 18] Invalid cross-device link

Aborted
```

<!-- Describe your change above. -->
Fixes https://example.com/tickets/7
"""


def test_the_sentence_that_gives_the_reason_is_picked_and_the_title_starts_at_its_fact(project):
    windows(project, STORY.replace("We must never rely on it here, because another", "Another"))
    fact = "`shutil.move` is not atomic between two disks, so a crash can corrupt the draft"
    (found,) = seeded(project)
    assert found["evidence"] == [f"As with the cache last year, {fact}."]
    assert found["title"] == f"Retry the rename of a draft: {fact}"


def test_the_text_keeps_lists_and_code_but_not_references_or_a_template(project):
    windows(project, STORY)
    content = seeded(project)[0]["content"]
    assert "> Two ways were open:\n>\n> - a lock round the whole save\n> - a rename that is retried\n" in content
    assert "> ```\n> OSError: [Errno 18] Invalid cross-device link\n>\n> Aborted\n> ```\n" in content
    assert "Describe" not in content and "tickets" not in content


def test_a_long_log_is_left_out_of_the_text_with_the_words_that_introduce_it(project):
    windows(project, f"{STRIPE}\n\nThe log was:\n\n" + "    at frame in some/file.py\n" * 100)
    content = seeded(project)[0]["content"]
    assert STRIPE in content and "The log was" not in content and "at frame" not in content


def test_a_hazard_comes_before_a_feature_with_the_same_reason(project):
    for path, subject in (("src/hazard.py", "Don't rely on the header"), ("src/feature.py", "Add an option for ids")):
        change(project, path, SAVE.format(RETRY), subject, STRIPE)
    assert [each["related_files"][0] for each in seeded(project)] == ["src/hazard.py#save"]


def test_a_line_with_a_formatted_string_is_code_and_no_comment(project):
    windows(project, line='retry_on_error(os.replace, draft, f"could not put {draft} in the place of {target}")')
    assert [each["related_files"] for each in seeded(project)] == [["src/store/disk.py#save"]]


def test_a_subject_loses_its_ticket_and_the_dash_before_it(project):
    change(project, "src/disk.py", SAVE.format(RETRY), "disk: retry the rename - fixes #12", WINDOWS)
    assert seeded(project)[0]["content"].startswith('The change "Retry the rename" is still')


def test_a_change_to_two_functions_is_anchored_to_both_and_not_to_their_file(project):
    change(project, "src/disk.py", SAVE.format("shutil.move(draft, target)"), "Save drafts")
    text = "from retries import retry_on_error\n" + SAVE.format(RETRY).replace(
        "return 1", "return read_patiently(target)"
    )
    change(project, "src/disk.py", text, "Retry the rename of a draft", WINDOWS)
    assert sorted(seeded(project)[0]["related_files"]) == ["src/disk.py#load", "src/disk.py#save"]


def test_a_revert_inside_a_squashed_pull_request_is_not_an_attempt(project):
    tried = change(project, "src/auth/login.py", CACHED, "Keep the session in a cookie")
    project.git("revert", "--no-commit", tried)
    project.commit(f"Shorten the sign-in page (#7)\n\nThis reverts commit {tried}.\n\n{HARM}")
    assert "failed_attempt" not in [each["type"] for each in seeded(project)]


def test_what_check_would_reject_is_not_written(project):
    windows(project, f"{WINDOWS} See\u200b [[disc-4k2m9x7q]] and \x1b[0m.")
    (found,) = seeded(project)
    project.memory.approve(found["id"])
    assert "no problems" in project.run("check").out
