"""The English wording that tells a lasting statement from a passing one. Patterns match `prose.plain` text."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/.'-])(?:{'|'.join(patterns)})(?![\w/-])")


# Words that open a clause and add nothing to its claim.
OPENER = re.compile(
    r"(?i)^(?:(?:no+|nope|nah|yes|yeah|yep|ok|okay|right|wait|stop|wrong|careful|hmm+|ugh|thanks|good|great|nice|sure|fine"
    r"|sorry|close|almost|not quite|not exactly|that'?s (?:wrong|not right|incorrect)|note|nb|reminder|context|important|again"
    r"|correction|one (?:more )?thing|rule|house rule|team rule|decision|convention|policy|gotcha)\s*[,:;!.–—-]+\s*"
    r"|(?:oh|ah|and|but|so|also|actually|please|pls|btw|by the way|fyi|heads[ -]up|just so you know|for the record"
    r"|for (?:future reference|context|next time)|from now on|going forward|in (?:the )?future|in general|as a rule"
    r"|(?:remember|note|keep in mind|bear in mind|be aware)(?: that|(?=\s*[,:])))(?![\w'-])[\s,:;–—-]*)+"
)

_ACTIONS = (
    "add|fix|make|write|create|update|change|remove|delete|rename|move|run|rerun|check|look|find|show|tell|explain|try"
    "|implement|refactor|revert|undo|go|open|read|see|give|bump|commit|push|merge|build|investigate|debug|figure|help"
    "|put|use|keep|set|leave|drop|switch|replace|take|get|let|let's|do|redo|start|continue|wrap|split|pull|send|list"
    "|print|paste|clean|convert|extract|ship|install|skip|finish|review|apply|call|pass|return|handle|ensure|verify"
    "|confirm|generate|draft|summari[sz]e|work|focus|ignore|hold|wait|stop|swap|trace|dig|rewrite|regenerate|edit|assume"
)
COMMAND = re.compile(
    rf"^(?:just |now |then |first )?(?:{_ACTIONS})(?![\w/.'-])(?! (?:is|are|\w+s (?:are|must|go|live))\b)"
)

QUESTION = re.compile(
    r"\?\W*$|^(?:(?:can|could|would|will|should|shall|did|does|is|are|have|has|was|were) |do (?:we|you|i|they|the)\b"
    r"|(?:why|how|what|what's|where|which|who|any idea|any chance)\b|when (?:do|does|did|is|are|was|will|should)\b)"
)
# It holds for the work at hand only.
PASSING = _any(
    r"for (?:now|the moment|the time being|a (?:sec\w*|minute|moment|bit)|the demo|the (?:next|rest))",
    r"(?:this|that) (?:time|once|one|morning|afternoon|week|sprint|round|pass|run)",
    r"(?:for|in|on|during|with) (?:this|that) (?!repo|code ?base|project|team|monorepo|service|app|package|company|last|before|but|and|we|in\b)\w+",
    r"today|tonight|tomorrow|yesterday|right now|at the moment|yet|temporar\w+|asap|just now|eod|so far",
    r"(?:until|till|while|before|after|when|once|unless) (?:i|i'm|i've|you're (?:done|in there|at it)|we're done)",
    r"while you\S*|when you (?:finish|are done)|afterwards|by (?:monday|tuesday|wednesday|thursday|friday|noon)",
    r"this (?:pr|branch|task|ticket|session|conversation|chat|change|diff|commit|fix|refactor|spike)",
    r"(?:my|your) (?:machine|laptop|branch|answers?|repl(?:y|ies)|responses?|changes?|last|previous|local)",
)
UNSURE = _any(
    r"maybe|perhaps|might|probably|possibly|not sure|unsure|i (?:think|guess|wonder|suspect|thought|assume|feel|bet)",
    r"seems?|looks like|apparently|what if|whether|supposedly|hopefully|wish|iirc|ideally|someday|thinking|considering",
    r"(?:haven't|hasn't|not|never) (?:\w+ )?(?:decided|agreed)|lol|haha|kidding|no idea|weird|strange|odd",
)
REPORTED = _any(
    r"says?|said|saying|claims?|told|wrote|according to|complain\w*|mentions?|(?:old|previous|last) (?:job|company|team)"
)
IDIOM = _any(
    r"never ?mind|as always|like always|always (?:happy|good|nice|a pleasure|the way|something)|never (?:again|fails)",
    r"you never know|better late|never (?:seen|heard|knew|thought|been|got|had|did|saw|said|asked|gonna|going)",
    r"don't (?:worry|bother|mind|know|care|understand|see|think|get|remember|apologi[sz]e|forget to|overthink)",
    r"(?:i|i've|i'd|i'm|you|you've) (?:\w+ )?(?:always|never)|remember (?:to|when|how|what|where)|used to",
)
# A report of a fault describes the code as it is, in the same words as a rule.
FAULT = _any(
    r"(?<!will )(?<!or it )fails?|failing|failed|crash\w*|hangs?|broken|bugs?|buggy|wrong|errors? out|throws?|times out|timing out|stuck",
    r"still|keeps|again|anymore|suddenly|since (?:the|last|we|you)|is (?:red|down|slow|blank|missing|off)|flak\w+",
    r"(?:never|always|doesn't|don't|isn't|aren't|won't|not) (?:\w+ )?(?:fires?|returns?|shows?|loads?|works?|working"
    r"|finish\w*|resolves?|renders?|appears?|stops?|ends?|closes?|arrives?|updates?|comes?|gets?|goes away|null|empty"
    r"|undefined|true|false|zero|called|reached|triggered|showing|pass\w*|match\w*|compiles?)",
)
ASKS_FOR_REPAIR = _any(
    r"fix|debug|investigate|look into|figure out|find out|track down|take a look|have a look|(?<!is )(?<!s )why|what's going on"
)
# It points at something in the conversation, and means nothing outside it.
POINTING = re.compile(
    r"^(?:it|it's|its|that|that's|this(?! (?:repo|code ?base|project|team|service|app))|these|those|they|they're|there|there's|here|here's|i|i'm|i've|i'll|i'd|my|you|you're|you've|your|he|she|both|mine)\b"
)
THE_CASE_AT_HAND = _any(
    r"(?:that|this|these|those) (?:file|line|test|function|method|part|bit|change|one|block|comment|variable)s?",
    r"the (?:other|previous|rest|above)|the (?:first|second|third|last|new|same) (?:one|file|test|version|option|thing)",
    r"(?:do|does|say|try) (?:that|this|it)|you (?:just|added|wrote|changed|made|did)",
    r"line \d+|i meant?|anything else|option \w|above|below",
)

DECLARES = _any(
    r"from now on|from here on|going forward|in (?:the )?future|for (?:future reference|the future|next time)|as a rule",
    r"(?:team|house|hard|general|golden|ground|standing|firm|project|repo) (?:rule|convention|policy|standard|decision)s?",
    r"(?:our (?:\w+ )?|the )(?:rule|convention|policy|standard|practice)s? (?:here |\w+ \w+ (?:\w+ )?)?(?:is|are)"
    r"(?! (?:not |too )?(?:\w+ed|\w+ing|wrong|broken|strict)\b)",
    r"(?:rule|convention|policy|decision|decided)(?: of thumb| here| made)?(?=:)|by convention|no exceptions",
)
REMINDS = _any(
    r"remember(?: that|(?=[:,]))|(?:keep|bear) in mind|don't forget that|for the record|make a note|worth (?:knowing|remembering)"
)
PROJECT_WIDE = _any(
    r"(?:in|for|across|throughout|on) (?:this|our|the(?: whole| entire)?) (?:repo|repository|code ?base|project|monorepo|team)",
    r"(?:this|our) (?:repo|repository|code ?base|project|monorepo|team)|around here|(?:project|repo)-wide",
)
DECIDED = _any(
    r"(?:we|team|we've|we have) (?:\w+ )?(?:decided|agreed|chose|picked|settled|standardi[sz]ed|went with|opted|banned"
    r"|adopted|ruled out|deprecated|abandoned|(?:moved|migrated|switched) (?:\w+ )?(?:off|away|from|to)|stopped using|dropped)",
    r"we(?:'re| are) (?:staying|sticking|standardi[sz]ing|not (?:adopting|migrating|moving|upgrading))",
    r"(?:the )?decision (?:is|was)|it's (?:decided|settled)",
)
TRIED = re.compile(
    r"\bwe(?:'ve)? (?:already |once )?(?:tried|evaluated|trialled|looked at)\b.*"
    r"\b(?:but|and (?:it|they|had|rolled|reverted)|didn't|doesn't|broke|reverted|rolled)\b"
)
WE_DO = re.compile(
    r"^(?:(?:here|for [^,]{1,40}|in [^,]{1,40}|on [^,]{1,40}),? )?we (?:(?:always|never|only|don't|do not|don't ever|usually|generally|deliberately|intentionally"
    r"|no longer|can't use|cannot use|must|must not|should never|should always) (?!need|want|have\b|know|seem|get\b|really|hit|see|end|forget)\w+(?<![^e]ed)\b"
    r"|(?:use|prefer|keep|store|follow|pin|squash|rebase|deploy|release|run|write|name|put|support|target|treat|require|avoid"
    r"|log|version|vendor|ship|tag|wrap|mock|test|generate|format|manage|handle|return|cut|branch|commit|track|validate"
    r"|lint|build|host|publish|represent|prefix|allow|rely|stick|pass|do all|soft-delete|still support)\b)"
)
ABSOLUTE = re.compile(
    r"^(?:(?:when|whenever|if|before|after|for|in|on) [^,]{1,80}, |you (?:should|must) )?(?:always|never|don't ever|do not ever|under no circumstances)[ ,]+(?!\w+ing\b|\w+[^e]ed\b|the\b|a\b|\w+[^su]s\b)\w"
)
FORBIDS = re.compile(
    r"^(?:don't|do not|avoid|stop \w+ing|no (?:more )?[\w.-]+(?: [\w.-]+){0,3} (?:in|on|outside|inside|without|anywhere|allowed))\b"
)
CHOOSES = re.compile(
    r"^(?:use|prefer|put|keep|write|name|import|store|run|go through|stick (?:to|with)|wrap|prefix|treat)\b"
)
FOR_GOOD = re.compile(r"[,;] (?:and )?(?:never|always)\b|\b(?:all|any|every|for) new\b|\bfor (?:anything|everything)\b")
WHENEVER = re.compile(
    r"^(?:whenever|any ?time|every time|each time|(?:if|when|after|before) (?:you )?(?:ever )?(?:add|chang|touch|edit|writ|creat|modify|need|bump|updat)\w* (?:a|an|any|anything|new)\b)"
)
EVERY_CASE = _any(
    r"ever|anywhere|everywhere|always|never|by hand|manually|directly|in (?:prod\w*|tests|new code|(?:app\w*|library) code)|(?:all|any|every|for) new"
)

_ADVERB = r"(?:(?:always|never|only|all|not|also|actually|just|auto-?) ?)?"
OBLIGES = _any(
    r"must(?! (?:have|'ve) (?:been|\w+ed|\w+en)\b)|mustn't|(?:should|may|can) (?:always|never|only|ever)|(?:is|are)(?: not|n't| never| only) allowed",
    r"(?:is|are) (?:banned|forbidden|mandatory|off[ -]limits|not to be)|(?:has|have) to (?:stay|remain|go through|match)",
)
EXPECTS = _any(r"should|shouldn't|may|needs?|ha(?:s|ve) to|gets?|requires?")
EVERY_SUBJECT = re.compile(
    r"^(?:all|every|any|anything|everything|nothing|nobody|no one|new)\b(?! (?:good|done|set|of|the|right|tests? pass|is|looks|works|else|thing|time))"
)
# Verbs that say how things are arranged, and not what just happened.
ARRANGED = _any(
    rf"{_ADVERB}(?:lives?|belongs?|go|goes) (?:only )?(?:in|under|through|via|into|behind|next to|alongside|with|beside)",
    rf"(?:is|are) {_ADVERB}(?:stored|kept|generated|managed|owned|maintained|handled|deployed|vendored|pinned|named|versioned"
    r"|configured|cached|synced|mirrored|shared|rotated|released|published|reserved|capped|rate[ -]limited|limited|served"
    r"|expressed|represented|measured|keyed|partitioned|sharded|prefixed|squashed|cut|soft-deleted|rebuilt|reset|wiped)",
    r"(?:is|are|'s|stays?) (?:\w+ )?(?:deprecated|frozen|legacy|immutable|append-only|read-only|forward-only|intentional|deliberate|canonical|eventually consistent)",
    r"source of truth|on purpose|by design|deliberately|intentionally|owns|rate[ -]limits|stands for|refers to",
    r"(?<=_quote )means|(?<=_code )means|(?<=s )(?:follow|use|start with|end with|come from|expire)",
    r"only (?:supports?|accepts?|allows?|runs?|works?|talks?|reads?|deploys?)|(?:doesn't|don't|does not) (?:support|allow|guarantee)",
)
HABITUAL = _any(
    r"is|are|isn't|aren't|has|have|(?:use|run|come|take|expect|require|need|return|send|follow|start|end|mean|read|write|get"
    r"|point|talk|expire|happen|ship|deploy|stay|share|sit|treat|store|handle|accept|reset|cap|strip|drop|deliver|depend)s?|retries|goes|does",
)
DELIBERATE = _any(r"(?:is|are|'s) (?:\w+ )?(?:intentional|deliberate)|on purpose|by design")
QUANTIFIED = _any(r"always|never|every|everywhere|only|all|per|nightly|each|at most|at least|no more than")
CONTRAST = re.compile(r"[,;] (?:and )?(?:not|never)\b|\b(?:instead of|rather than)\b|\bnot .{1,40}\bbut\b")
REASON = _any(
    r"because|otherwise|or else|or (?:it|they|the \w+) (?:will|won't|\w+s)|that's why|which is why|or it \w+ly|so (?:any\w*|every\w*|never|always|don't|we|you|nothing|\w+s (?:have to|must|need))"
)
CORRECTS = re.compile(
    r"^(?:no+\b(?! (?:worries|problem|need|rush|idea|thanks))|nope|nah|wrong|not quite|not exactly|actually|careful|correction|that's (?:wrong|not|incorrect))"
)
ASIDE = _any(r"fyi|heads[ -]up|just so you know|note that|be aware|for context|gotcha|btw|by the way")
HAPPENING = _any(
    r"was|were|did|didn't|just|now|currently|already|(?:is|are|'s|'re) (?:not )?\w+ing|will|going to|(?:is|are) (?:done|left|fine|good|ok|ready|green|up|back|right|correct|enough|too)"
)
