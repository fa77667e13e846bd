"""What a work tree can tell a person about an anchor: near matches, narrower anchors and the code itself."""

import pytest
from code_under_watch import Watched

CLIENT = """\
class Client:
    @retried
    def send(self, body):
        return self.post(body)

    def close(self): ...

class Session:
    def close(self): ...

def handle_event(event): ...
def retry(): ...
"""


@pytest.fixture
def tree(git_repo):
    git_repo.write("src/payment/client.py", CLIENT)
    git_repo.write("src/payment/webhook.py", "")
    git_repo.write("notes.txt", "handle_event")
    return Watched(git_repo).now()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("src/payment/webhok.py", "src/payment/webhook.py"),
        ("payment/webhook.py", "src/payment/webhook.py"),
        ("src/payment/webhook.ts", "src/payment/webhook.py"),
        ("src/payments", "src/payment"),
        ("client.py#handle_event", "src/payment/client.py#handle_event"),
        ("src/payment/client.py#handleEvent", "src/payment/client.py#handle_event"),
    ],
)
def test_a_mistyped_anchor_gets_a_near_match(tree, typed, meant):
    assert not tree.exists(typed)
    assert tree.fingerprint(typed, "") is None
    assert tree.near_matches(typed)[0] == meant


def test_nothing_is_offered_when_nothing_is_near(tree):
    assert tree.near_matches("zoo/quux.rs") == tree.near_matches("src/payment/client.py#quux") == []


def test_a_short_name_will_do_unless_it_is_ambiguous(tree):
    path = "src/payment/client.py"
    assert tree.fingerprint(f"{path}#send", "") == tree.fingerprint(f"{path}#Client::send", "") is not None
    assert not tree.exists(f"{path}#close")
    assert sorted(tree.near_matches(f"{path}#close")) == [f"{path}#Client.close", f"{path}#Session.close"]


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("handle_event is called twice", ["handle_event"]),
        ("Call `send` before retry()", ["Client.send", "retry"]),
        ("Session.close() leaks", ["Session.close"]),
        ("Keep one Session for each user", ["Session"]),
        ("We retry, then send and close", []),
        ("`close` leaks", []),
        ("For example:\n```\nhandle_event(e)\n```", []),
    ],
)
def test_symbols_that_the_text_names_are_offered(tree, text, symbols):
    assert tree.narrower("src/payment/client.py", text) == [f"src/payment/client.py#{name}" for name in symbols]


@pytest.mark.parametrize("anchor", ["notes.txt", "src", "missing.py", "src/payment/client.py#Client"])
def test_only_a_parsed_file_can_be_narrowed(tree, anchor):
    assert tree.narrower(anchor, "handle_event and Client.send") == []


def test_an_excerpt_is_the_whole_lines_of_a_symbol(tree):
    anchor = "src/payment/client.py#Client.send"
    assert tree.excerpt(anchor) == "    @retried\n    def send(self, body):\n        return self.post(body)\n"
    assert tree.excerpt(anchor, b"class Client:\r\n  def send(): ...\r\n") == "  def send(): ...\n"
    assert tree.excerpt(anchor, b"") is None
    assert tree.excerpt("src/payment/client.py") == CLIENT


@pytest.mark.parametrize("anchor", ["src/payment/client.py", "src/payment/client.py#Client.send"])
def test_the_stamped_version_of_a_file_matches_best(tree, anchor):
    stamps = [tree.fingerprint(anchor, "")]
    versions = (CLIENT + "# later\n", CLIENT.replace("post", "put"), "other = 1\n")
    same, edited, other = (tree.fingerprint_matches(anchor, version.encode(), stamps) for version in versions)
    assert 100 == same > edited > other
