"""Word lists, and the maker of whole-word patterns."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    """A cue inside a path or an identifier (`always_retry`, `src/never.py`) is no cue."""
    return re.compile(rf"(?<![\w/.'-])(?:{'|'.join(patterns)})(?![\w/'-])")


def _either(words: str) -> str:
    return "|".join(words.split())


# Verbs that open a request.
ORDERS = _either(
    """add apply assume build bump call change check clean commit confirm continue convert create debug
    delete dig do draft drop edit ensure explain extract figure find finish fix focus generate get give
    go handle help hold ignore implement install investigate keep leave let let's list look make merge
    move open pass paste print pull push put read redo refactor regenerate remove rename replace rerun
    restart return revert review rewrite run see send set ship show sketch skip sort split start stop
    summarise summarize swap switch take tell trace try turn undo update use verify wait work wrap write"""
)
# Verbs for what a team does as a habit, or rules out.
PRACTICES = _either(
    """access add allow amend annotate apply ask assert assume attach avoid await block branch build
    bump bundle bypass cache call cast catch change check clean close commit compare concatenate convert
    copy create cut declare default define delete depend deploy disable document drop edit enable encode
    encrypt escape export expose fetch filter follow force force-push format generate give go group
    handle hand-edit hard-code hard-delete hardcode hash hit host import include index inject inline
    install instantiate introduce keep label leave link lint load lock log make manage mark measure
    merge migrate mix mock modify mutate name nest open order paginate panic parse pass patch pin point
    prefer prefix print publish pull push put query quote raise reach read rebase reference regenerate
    release rely remove rename renumber represent require reset restart retry return reuse review
    rewrite roll round run sanitise sanitize scope send serialise serialize set share ship sign skip
    sleep soft-delete sort specify squash squash-merge start stick store stub support suppress swallow
    tag talk target test throw touch track treat trust type unwrap update upgrade use validate vendor
    verify version wait wrap write"""
)
# Verbs for what a system does, day in and day out.
BEHAVIOURS = _either(
    """accept allow assume block build cache call cap come consume contain count depend deploy deliver
    describe drop end enforce expect expire expose follow get handle happen hold ignore include keep lag
    limit listen live map mean mirror need overwrite own parse point proxy publish read reject rely
    report represent require reset return run send serve share ship sit start stay store strip support
    sync take talk target track treat truncate use wrap write"""
)
# What is done to things as a matter of course: "releases are cut", "prices are stored".
ROUTINES = _either(
    """allowed applied built cached capped checked colocated committed computed configured cut defined
    denominated deployed derived done encrypted enforced expressed gated generated handled hosted
    identified injected kept keyed limited managed maintained measured merged mirrored named owned
    partitioned persisted pinned prefixed protected published rate-limited rebased rebuilt recorded
    regenerated released represented reserved reset restored reviewed rotated scoped served sharded
    shared signed soft-deleted squash-merged squashed stored synced tagged tracked validated vendored
    versioned wiped written"""
)
