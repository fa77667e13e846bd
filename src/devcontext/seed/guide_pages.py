"""Finds CONTRIBUTING and its kin, and cuts them into paragraphs that carry what they need to be read alone."""

import posixpath
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from devcontext.capture.extractors.proposal import headline
from devcontext.errors import DevContextError
from devcontext.importers.commit_messages import without_addresses
from devcontext.importers.documents import Page, without_html_comments
from devcontext.importers.reader import File, Origin
from devcontext.seed import sentences

# A `testing.md` or `development.md` among the docs is usually written for the product's users.
_GUIDE = re.compile(
    r"(?:(?:^|/)(?i:(?:\w+[-_])?(?:contribut(?:e|ing)(?:[-_]\w+)*|hacking|conventions)|submitting[-_]?patches"
    r"|style[-_]?guide|cod(?:e|ing)[-_]?(?:style|standards?|guidelines)|develop(?:er|ment)[-_](?:guide|notes))"
    r"|(?:^|/)(?:DEVELOP(?:MENT|ING|ERS?)|STYLE|TESTING|GUIDELINES|ARCHITECTURE)|^(?i:develop(?:ment|ing))"
    r"|(?:^|/)(?i:contribut[\w-]+|hacking|docs?/(?:contrib|dev)|dev(?:el|elopers?|elopment|[-_]?guide|[-_]?docs))"
    r"/(?:[\w-]+/){0,2}[\w-]+(?=\.)"
    r"|^(?i:t|tests?|change\w+|news\w*)/README)"
    r"(?:(?i:\.(?:md|markdown|rst|txt|adoc|asciidoc))|(?<=[A-Z])|(?<=Guidelines)|(?<=Patches))$"
)
_ELSEWHERE = re.compile(
    r"(?i)(?:^|/)(?:tests?/[^/]+|fixtures?|testdata|examples?|samples?|templates?[\w-]*|deps|_?vendor|third[-_]?party"
    r"|node_modules|i18n|locales?|translations?)/"
)
# Sections and pages about taking part, which do not bear on the code.
_SOCIAL = re.compile(
    r"(?i)conduct|\bissues?\b|report|question|\bhelp\b|licen[cs]|\bcla\b|legal|fork|communit|triag|releas(?!e.notes)"
    r"|publish|collaborator|onboard|governance|sponsor|feature request|install|prerequisite|editor|\bide\b|vs ?code"
    r"|visual studio|committer|core dev|membership|\bteam|backport|troubleshoot|reproduc"
)
_DEEPEST = 5
_FENCE = r"^[ \t]*(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*(?P=fence).*|\Z)"
_ITEM = r"[ \t]*(?:[-*+•]|(?:\d+|#)[.)])[ \t]+"
# Fenced code, or else lines up to an empty one, to the next item of a list or to a fence.
_BLOCK = re.compile(rf"(?m){_FENCE}|^.*\S.*(?:\n(?!{_ITEM}|[ \t]*(?:```|~~~)).*\S.*)*")
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (?:source)?code[\w-]*::.*(?:\n\s+:.*)*")
_LONGEST_LEAD, _LONGEST_SEQUEL, _LONGEST_SECTION = 500, 900, 1_300


class Paragraph(NamedTuple):
    """A paragraph or a list's item. `lead` is what it needs from above, and `sequel` is its list or its code."""

    file: str
    headings: tuple[str, ...]
    lead: str
    sentences: tuple[str, ...]
    sequel: str
    # The whole section, if it is to be one memory.
    section: str


class _Block(NamedTuple):
    """`depth` grows with the indent, and an item lies deeper than the text beside which it starts."""

    text: str
    depth: int
    is_code: bool


def is_guide(path: str) -> bool:
    return bool(_GUIDE.search(path))


def files(origin: Origin) -> list[File]:
    found = origin.files(lambda name: is_guide(name) and not _ELSEWHERE.search(name) and name.count("/") <= _DEEPEST)
    return [each for each in found if not _SOCIAL.search(posixpath.basename(each.name))]


def paragraphs(origin: Origin, warnings: list[str]) -> Iterator[Paragraph]:
    for file in files(origin):
        if file.path.is_symlink():
            continue
        try:
            page = Page(file.text(), name=file.name, forgiving=True)
        except DevContextError as error:
            warnings.append(f"{file.name} was passed over: it {error.cause}.")
            continue
        for headings, text in _sections(page):
            below_the_title = headings[1:] if page.title else headings
            if not any(map(_SOCIAL.search, below_the_title)):
                blocks = _blocks(text)
                yield from _paragraphs(file.name, headings, blocks, _as_one_rule(blocks) if below_the_title else "")


def _sections(page: Page) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each section's own text, with the headings above it."""
    yield (), page.between(0, page.headings[0].start if page.headings else None)
    above: dict[int, str] = {}
    for at, heading in enumerate(page.headings):
        above = {level: text for level, text in above.items() if level < heading.level}
        above[heading.level] = sentences.readable(re.sub(r"</?a\b[^<>]*>", "", heading.text)).strip()
        yield tuple(above.values()), page.between(heading.body, page.end_of(at))


def _blocks(text: str) -> list[_Block]:
    found: list[_Block] = []
    margin, code_below = 0, None
    lines = without_html_comments(text).expandtabs(4).split("\n")
    for match in _BLOCK.finditer("\n".join(map(str.rstrip, lines))):
        block = match[0]
        indent, item = len(block) - len(block.lstrip()), re.match(_ITEM, block)
        is_code = bool(match["fence"] or _CODE_DIRECTIVE.match(block)) or (indent >= margin + 4 and not item)
        if code_below is not None and indent > code_below:
            is_code = True
        else:
            # In reStructuredText, code is whatever is indented below its marker.
            code_below = indent if block.endswith("::") or _CODE_DIRECTIVE.match(block) else None
        if not is_code:
            margin = item.end() if item else indent
        found.append(_Block(block, 2 * indent + bool(item), is_code))
    return found


def _as_one_rule(blocks: Sequence[_Block]) -> str:
    """A short section of prose is one argument. The items of a list are rules of their own, each with its own place."""
    whole = _as_markdown(blocks)
    has_list = any(re.match(_ITEM, each.text) for each in blocks if not each.is_code)
    return "" if has_list or len(whole) > _LONGEST_SECTION else whole


def _paragraphs(file: str, headings: tuple[str, ...], blocks: Sequence[_Block], section: str) -> Iterator[Paragraph]:
    above: list[_Block] = []
    before: tuple[str, ...] = ()
    for at, block in enumerate(blocks):
        if block.is_code:
            continue
        above = [each for each in above if each.depth < block.depth]
        if said := _sentences(block):
            lead = _lead(said[0], above[-1] if above else None, before)
            yield Paragraph(file, headings, lead, said, _sequel(block, blocks[at + 1 :]), section)
        above.append(block)
        before = said


def _lead(opening: str, parent: _Block | None, before: Sequence[str]) -> str:
    """What introduces a list, the item that it is part of, or the paragraph that its first sentence leans on."""
    if parent and parent.text.rstrip("* ").endswith(":"):
        lead = _sentences(parent)[-1:]
    elif parent and re.match(_ITEM, parent.text):
        lead = _sentences(parent)
    else:
        lead = () if sentences.statement(sentences.readable(opening)) else tuple(before)
    return headline(" ".join(lead), _LONGEST_LEAD)


def _sentences(block: _Block) -> tuple[str, ...]:
    if re.search(r"(?m)^[ |:]*-{3,}[ :]*\|", block.text):
        # The rows of a table are no sentences.
        return ()
    return sentences.quotable(re.sub(r"(?m)^[ >]+", "", block.text))


def _sequel(block: _Block, rest: Sequence[_Block]) -> str:
    """Empty if it is too long, since half a list would mislead."""
    introduces = block.text.rstrip("* ").endswith(":")
    sequel = _as_markdown(takewhile(lambda each: each.is_code or (introduces and each.depth > block.depth), rest))
    return sequel if len(sequel) <= _LONGEST_SEQUEL else ""


def _as_markdown(blocks: Iterable[_Block]) -> str:
    parts = []
    for is_code, run in groupby(blocks, lambda each: each.is_code):
        text = textwrap.dedent("\n\n".join(each.text for each in run if not _CODE_DIRECTIVE.fullmatch(each.text)))
        if not is_code:
            parts.append(re.sub(r"(?m) ?::$", ":", sentences.readable(text)))
        else:
            parts.append(text if re.search(_FENCE, text, re.MULTILINE) else f"```\n{text}\n```")
    return without_addresses("\n\n".join(parts))
