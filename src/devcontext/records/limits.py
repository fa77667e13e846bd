"""The sizes past which input is refused."""

from devcontext.errors import InvalidInput

MEMORY_BYTES = 256 * 1024
TITLE_CHARACTERS = 300
RELATED_FILES = 2_000
PATH_CHARACTERS = 1_024
NESTING = 16
QUERY_CHARACTERS = 10_000
REPLY_CHARACTERS = 6_000
SMALLEST_REPLY_CHARACTERS = 200
LARGEST_REPLY_CHARACTERS = 40_000


def require_within(size: int, limit: int, what: str, unit: str, fix: str) -> None:
    if size > limit:
        raise InvalidInput(f"{what} has {size:,} {unit}, and the limit is {limit:,}", fix)


def require_memory_size(size: int) -> None:
    require_within(size, MEMORY_BYTES, "The memory", "bytes", "Keep it under 256 KB: split it, or link to a document")


def require_title(title: str) -> None:
    if not title:
        raise InvalidInput("The title is empty", "Give the memory a one-line title")
    require_within(len(title), TITLE_CHARACTERS, "The title", "characters", "Move the detail into the text")


def require_file_count(count: int) -> None:
    require_within(count, RELATED_FILES, "The list of files", "entries", "Name their folder or a glob instead")


def require_path(path: str) -> None:
    require_within(len(path), PATH_CHARACTERS, "A path", "characters", "Give one path or glob an entry")


def entries_within(budget: int) -> int:
    """About the most entries that a reply can show, so that no more are looked up."""
    return max(10, budget // 600)


def require_budget(budget: int) -> None:
    if not SMALLEST_REPLY_CHARACTERS <= budget <= LARGEST_REPLY_CHARACTERS:
        raise InvalidInput(
            f"A budget of {budget:,} characters is out of range",
            f"Ask for {SMALLEST_REPLY_CHARACTERS} to {LARGEST_REPLY_CHARACTERS:,}",
        )
