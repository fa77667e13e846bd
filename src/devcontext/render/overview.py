"""The memory at a glance, for an agent that starts work."""

from devcontext.policy.assignments import Access
from devcontext.records import limits
from devcontext.render import replies
from devcontext.render.replies import Reply
from devcontext.render.safety import line, quoted, safe, shortened
from devcontext.search.overview import Overview
from devcontext.search.results import Results

_DESCRIPTION = 1_200


def project(overview: Overview, access: Access | None, recent_work: str = "") -> Reply:
    """`recent_work` is safe text on this clone's own sessions."""
    parts = [f"Project:\n{shortened(quoted(safe(overview.description)), _DESCRIPTION)}"] * bool(overview.description)
    parts.append(f"Memories: {replies.totals(overview.counts) or 'none yet'}.")
    after = "".join(f"\n{line(note, 400)}" for note in (allowance(access), *overview.warnings[:2]))
    sections = (
        ("Pinned", Results(overview.pinned), 0.6, None),
        ("Open tasks", overview.tasks, 0.5, 120),
        ("Latest decisions and conventions", overview.decisions, 1.0, 120),
    )
    ids: list[str] = []
    for name, found, share, most_body in sections:
        room = limits.REPLY_CHARACTERS - len(replies.wrapped("\n".join([*parts, recent_work])) + after) - 70
        new = [entry for entry in found if entry.id not in ids]
        if (body := replies.listed(new, int(room * share), most_body=most_body)).ids:
            omitted = found.total - len(found) + len(new) - len(body.ids)
            parts.append(f"{name}{f' ({omitted} more left out)' * bool(omitted)}:\n{body.text}")
            ids += body.ids
    return Reply(replies.wrapped("\n".join(filter(None, [*parts, recent_work]))) + after, tuple(ids))


def allowance(access: Access | None) -> str:
    """It names no excluded tag or pattern, because those would tell of what they hide."""
    if access is None:
        return "No grant restricts this client. What it records waits for a person's review."
    grant = access.grant
    tools = "every tool" if "*" in grant.tools else f"the tools {', '.join(grant.tools)}"
    redacts = " Some names are replaced by [PLACEHOLDERS]." * bool(grant.redact)
    return (
        f"The grant {grant.name} allows {tools} in the scopes {', '.join(grant.scopes)} until {access.ends}.{redacts}"
    )
