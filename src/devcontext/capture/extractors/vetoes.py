"""The English wording that ties a sentence to the moment, whatever else it says. Patterns match `prose.plain` text."""

import re

from devcontext.capture.extractors.wording import ORDERS, any_of

ORDER = re.compile(
    rf"^(?:just |now |then |first |(?:can|could) you (?:please )?)?(?:{ORDERS})(?![\w/.'-])"
    r"(?! (?:is|are|requests|\w+s (?:are|must|go|live|follow|use|start|need|should|have))\b)"
)
QUESTION = re.compile(
    r"\?\W*$|^(?:(?:can|could|would|will|should|shall|did|does|is|are|have|has|was|were) |do (?:we|you|i|they|the)\b"
    r"|(?:why|how|what|what's|where|which|who|any idea|any chance)\b|when (?:do|does|did|is|are|was|will|should)\b)"
)
PASSING = any_of(
    r"for (?:now|the moment|the time being|a (?:sec\w*|minute|moment|bit)|the (?:demo|next|rest|screenshot|meeting))",
    r"(?<!not just )(?:this|that) (?:time|once|one|morning|afternoon|week|sprint|round|pass|run)|after this"
    r"|at the end|not now",
    r"(?:for|in|on|during|with) (?:this|that) (?!repo|code ?base|project|team|monorepo|service|app|package|company|last"
    r"|before|but|and|we|in\b)\w+",
    r"today|tonight|tomorrow|yesterday|right now|at the moment|yet|temporar\w+|asap|just now|eod|so far|throwaway",
    r"(?:until|till|while|before|after|when|once|unless) (?:i|i'm|i've|you're (?:done|in there|at it)"
    r"|we're (?:done|\w+ing))",
    r"while (?:you|we)\S*|when you (?:finish|are done)|afterwards"
    r"|by (?:monday|tuesday|wednesday|thursday|friday|noon|\d+ ?[ap]m)",
    r"this (?:pr|branch|task|ticket|session|conversation|chat|change|diff|commit|fix|refactor|spike)",
    r"(?:on|in|to|from|with) my(?! team)|(?:until|till) (?:\w+day\S*|next \w+)|(?:one|any|all|none) of (?:those|these)",
    r"(?:my|your) (?:machine|laptop|branch|answers?|repl(?:y|ies)|responses?|changes?|last|previous|local|plan)",
)
UNSURE = any_of(
    r"maybe|perhaps|might|probably|possibly|not sure|unsure|i (?:think|guess|wonder|suspect|thought|assume|feel|bet)",
    r"seems?|looks like|apparently|what if|whether|supposedly|hopefully|wish|iirc|ideally|someday|thinking|considering",
    r"(?:haven't|hasn't|not|never) (?:\w+ )?(?:decided|agreed)|lol|haha|kidding|no idea|weird|strange|odd",
    r"we (?:may|could)|(?:we|i)'d|would be|supposed to|for some reason|somehow",
)
REPORTED = any_of(
    r"says?|said|saying|claims?|told|wrote|according to|complain\w*|mentions?|wants"
    r"|(?:old|previous|last) (?:job|company|team|place)"
)
IDIOM = any_of(
    r"never ?mind|as always|like always|you never know|better late|remember (?:to|when|how|what|where)|used to",
    r"never (?:seen|heard|knew|thought|been|got|had|did|saw|said|asked|gonna|going|again|fails)",
    r"don't (?:worry|bother|mind|care|understand|see|think|remember|apologi[sz]e|forget to|overthink)",
    r"(?:i|i've|i'd|i'm|you|you've) (?:(?!should|must)\w+ )?(?:always|never)",
)
THE_CASE_AT_HAND = any_of(
    r"(?:that|this|these|those) (?:file|line|test|function|method|part|bit|change|one|block|comment|variable|helper"
    r"|branch|loop|tone|word)s?",
    r"the (?:other|previous|rest|above)|the (?:first|second|third|last|new|same) (?:one|file|test|version|option"
    r"|thing|paragraph|design)",
    r"(?:do|does|say|try) (?:that|this|it)|you (?:just|added|wrote|changed|made|did)|i (?:sent|asked|pasted|meant?)",
    r"the \w+ one(?=\W*$|,)|line \d+|anything else|option \w|(?:see|shown|listed|as) (?:above|below)|\d, not \d+",
)
TAKEN_BACK = any_of(
    r"(?<!not )just (?:for )?this (?:once|time|one)|(?:only|just) for (?:this|now|today)|kidding|scratch that"
)

# A report of a fault describes the code as it is, in the same words as a rule or a fact.
FAULT = any_of(
    r"(?<!will )(?<!or it )fails?|failing|failed|crash\w*|hangs?|broken|bugs?|buggy|wrong|errors? out|throws?"
    r"|times out",
    r"timing out|stuck|still|keeps|again|anymore|suddenly|twice|since (?:the|last|we|you)|flak\w+"
    r"|even (?:after|when|with)",
    r"(?:is|are) (?:always )?(?:red|down|slow|blank|missing|off|empty|null|stale)"
    r"|(?:a|returns?|gives?|getting) [45]0\d|[45]0\ds|too \w+",
    r"(?:never|always|doesn't|don't|isn't|aren't|won't|not) (?:\w+ )?(?:fires?|returns?|shows?|loads?|works?|working"
    r"|finish\w*|resolves?|renders?|appears?|stops?|ends?|closes?|arrives?|updates?|comes?|gets?|goes away|null|empty"
    r"|undefined|true|false|zero|called|reached|triggered|showing|pass\w*|match\w*|compiles?)",
)
ASKS_FOR_REPAIR = any_of(
    r"fix|debug|investigate|look into|figure out|find out|track down|(?:take|have) a look|(?<!s )why|what's going on"
    r"|any ideas?"
)
# "…, add that check" turns the statement before it into the specification of a task.
ASKS_FOR_IT = re.compile(
    r"(?:^|[.,;] |\b(?:so|and|please|you) )"
    r"(?:add|implement|build|make|enforce|do|redo|wire|check|bump|delete|remove|change|try|revert|move|replace|update|drop)"
    r" (?:it|that|this|them|those|a|an|the|\w+ to the)\b"
)
POINTING = re.compile(
    r"^(?:it|its|that|this(?! (?:repo|code ?base|project|team|service|app))|these|those|they|there|here|i|my|you"
    r"|your|he|she"
    r"|both|mine|things|something|someone|sounds|looks)\b"
)
HAPPENING = any_of(
    r"was|were|did|didn't|just|now|currently|(?:is|are|\w+'s|\w+'re) (?:not |all |still )?\w+ing|will|\w+'ll",
    r"(?:is|are) (?:all )?(?:done|left|fine|good|ok|ready|green|up|back|right|correct|enough|too|attached|next"
    r"|merged)(?=\W*$|[,;])",
)
PERSONAL = any_of(r"i|i'\w+|me|my|your|just|thanks|sorry|let's|users|customers|people")
# The speaker's own doings, the calendar, and the makings of this conversation are no part of the repository.
THE_DAY = any_of(
    r"(?:i|i'll|i'm|i've|me)(?! (?:want (?:all|every)|should have))",
    r"the (?:demo|meeting|launch|call|standup|diff|failure|output|plan|pr|screenshot|stack trace)(?! \w+(?:er|or)\b)",
    r"(?<!every )(?:mon|tues|wednes|thurs|fri)day(?! (?:deploys?|releases?|nights?))",
    r"in \w+ (?:minutes|mins|hours?)(?=[,.]|$)",
    r"(?:before|until) you (?:stop|finish|reply)|you're ready|getting (?:that|this)",
)
