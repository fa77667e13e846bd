"""The English wording that marks a lasting statement. Patterns match `prose.plain` text."""

import re

from devcontext.capture.extractors.wording import BEHAVIOURS, PRACTICES, ROUTINES, any_of

# Words that open a clause and add nothing to its claim.
OPENER = re.compile(
    r"(?i)^(?:(?:(?:hm+ |oh )?no+|nope|nah|yes|yeah|yep|ok|okay|right|wait|stop|wrong|careful|hm+|ugh|thanks|good|great"
    r"|nice|sure|fine|sorry|close|almost|not quite|not exactly|that'?s (?:wrong|not right|incorrect)|note|nb|reminder"
    r"|context|important|again|correction|one (?:more )?thing|(?:house |team )?rule|decision|convention|policy|gotcha)"
    r"\s*[,:;!.–—-]+\s+"
    r"|(?:oh|ah|and|but|so|also|actually|please|pls|btw|by the way|fyi|fwiw|heads[ -]up(?: that)?|just so you know"
    r"|for the record"
    r"|make sure (?:you|to)(?= always| never)|it'?s important that|(?:i )?should have (?:said|mentioned)"
    r"|(?:note )?for (?:future reference|context|next time|later)|from now on|going forward(?! with)"
    r"|in (?:the )?future|in general"
    r"|as a rule|(?:remember|note|keep in mind|bear in mind|be aware)(?: that|(?=\s*[,:]|\s+(?:we|our)\b)))"
    r"(?![\w'-])[\s,:;–—-]*)+"
)

# The speaker says outright that it is meant to last.
HENCEFORTH = any_of(
    r"from (?:now|here) on|going forward(?! with)|in (?:the )?future|for (?:future reference|the future|next time)"
)
DECLARES = any_of(
    r"(?:team|house|hard|general|golden|ground|standing|firm|project|repo) (?:rule|convention|policy|standard"
    r"|decision)s?",
    r"(?:our (?:\w+ )?|the )(?:rule|convention|policy|standard|practice)s? (?:here |\w+ \w+ (?:\w+ )?)?(?:is|are)"
    r"(?! (?:not |too )?(?:\w+ed|\w+ing|wrong|broken|strict|noisy)\b)",
    r"(?:rule|convention|policy|decision|decided)(?: of thumb| here| made)?(?=:)|by convention|no exceptions",
    r"as a rule|make it a (?:rule|habit)",
)
REMINDS = any_of(
    r"remember(?: that|(?=[:,]))|(?:keep|bear) in mind|don't forget that|for the record|make a note",
    r"worth (?:knowing|remembering)|(?:thing|something) to (?:know|remember)|you should know",
    r"note for later|it's important that",
)
PROJECT_WIDE = any_of(
    r"(?:in|for|across|throughout|on) (?:this|our|the(?: whole| entire)?) (?:repo|repository|code ?base|project"
    r"|monorepo|team)",
    r"(?:this|our) (?:repo|repository|code ?base|project|monorepo|team)|around here|(?:project|repo)-wide",
)

DECIDED = any_of(
    r"(?:we|team|we've|we have) (?:\w+ )?(?:decided|agreed(?! you)|chose|picked|settled|standardi[sz]ed"
    r"|went with(?! the| your| option)|opted|banned"
    r"|adopted|ruled out|deprecated|abandoned|(?:moved|migrated|switched) (?:\w+ )?(?:off|away|from|to)"
    r"|stopped using|dropped)",
    r"we(?:'re| are) (?:staying|sticking|standardi[sz]ing|not (?:adopting|migrating|moving|upgrading))",
    r"we(?:'re| are) going with (?!the|that|this|it|your|option)\S+ (?:for|over|because)",
    r"(?:the )?decision (?:is|was)|it's (?:decided|settled)|the reason we \w+(?<!ed)",
)
DELIBERATE = any_of(r"(?:is|are|it's|that's|they're) (?:\w+ )?(?:intentional|deliberate)|on purpose|by design")
TRIED = re.compile(
    r"\bwe(?:'ve)? (?:already |once )?(?:tried|evaluated"
    r"|trialled)\b(?=.*\b(?:ago|last|before|once|in 20\d\d|back|revert\w*)\b).*"
    r"\b(?:but|and (?:it|they|had|rolled|reverted)|didn't|doesn't|broke|reverted|rolled)\b"
)

# The shapes of a rule.
_WHERE = r"(?:(?:here|(?:when|whenever|if|before|after|for|in|on) [^,]{1,80}),? )?"
WE_ALWAYS = re.compile(
    rf"^{_WHERE}we (?:(?:should|must|can|deliberately|intentionally|generally|also|just) )?(?:always|never|only"
    r"|don't|do not|don't ever|usually|generally|deliberately"
    rf"|intentionally|no longer|can't|cannot|must not) (?:{PRACTICES}|do"
    r"|accept)\b(?! (?:out|into|this|that|these|those)\b)"
)
WE_DO = re.compile(
    rf"^{_WHERE}we (?:still |all )?(?:{PRACTICES}|do all)\b(?! (?:\w+ing|out|into|this|that|these|those|it"
    r"|them)\b)(?<!hit)"
    r"|^we(?:'re| are) (?:still |stuck )?on \D\S* \d"
)
ABSOLUTE = re.compile(
    rf"^{_WHERE}(?:you (?:should|must) )?(?:always|never|don't ever|do not ever"
    rf"|under no circumstances)(?:,? ever)?[ ,]+(?:{PRACTICES})\b(?!-)"
)
FORBIDS = re.compile(
    rf"^(?:(?:don't|do not|you can't|you cannot) (?:{PRACTICES})(?: for| on)?|avoid|stop \w+ing) (?P<what>.*)"
)
NONE_OF = re.compile(r"^no (?:more )?[\w.-]+(?: [\w.-]+){0,3} (?:in|on|to|outside|inside|without|anywhere|allowed)\b")
CHOOSES = re.compile(
    r"^(?:in [^,]{1,30}, )?(?:use|prefer|put|keep|write|name|import|store|run|go through|stick (?:to|with)|wrap"
    r"|prefix|treat) (?P<what>.*)"
)
WHENEVER = re.compile(
    r"^(?:(?:whenever|any ?time|every time|each time) (?:you|we|someone|a|an)\b"
    r"|(?:if|when|after|before) (?:you )?(?:ever )?"
    r"(?:add|chang|touch|edit|writ|creat|modify|need|bump|updat)\w* (?:a|an|any|anything|new)\b)"
)
PREREQUISITE = re.compile(
    r"^to (?:run|deploy|release|build|test|regenerate) .{3,50}\byou (?:always |first )?(?:need|have to|must)\b"
)
EVERY_CASE = any_of(
    r"ever|anywhere|everywhere|always|by hand|manually|directly|(?:all|any|every|for) new|for (?:anything|everything)",
    r"in (?:prod\w*|tests|new code|(?:app\w*|library) code)|(?<=[,;] )never",
)
BANS = any_of(
    r"^only (?:\S+ ){1,4}(?:can|may|is allowed|are allowed)",
    r"(?:is|are)(?: not|n't| never| only) (?:allowed|permitted)"
    r"|(?:is|are) (?:banned|forbidden|mandatory|off[ -]limits|not to be)",
)
OBLIGES = any_of(
    r"must(?! (?:have|'ve) (?:been|\w+ed|\w+en)\b)(?! be (?:a|an|the|able|some\w*|\w+ing)\b)|mustn't|(?:has|have) to"
    r"|can't be|cannot be",
    r"(?:should|may|can) (?:always|never|only|ever|not)(?! have (?:been|\w+ed))|shouldn't(?! have)",
    r"(?:always|all) needs?|(?:can't|cannot) (?:leave|contain|exceed|depend|import|call)"
    rf"|(?<=s )never (?:{PRACTICES}|contain)",
)
EXPECTS = any_of(r"should|may|needs?(?! \w+ing)|gets?|requires?")
EVERY_SUBJECT = re.compile(
    r"^(?:all|every|any|anything|everything|nothing (?:in|under|outside)|nobody|no one|new(?! users| customers))\b"
    r"(?! (?:good|done|set|of|the|right|tests? pass|is|looks|works|else|thing|time|\d+|two|three|four|five)\b)"
)

# Verbs that say how things are arranged, and not what just happened.
ARRANGED = any_of(
    r"(?:lives?|belongs?|sits?|go|goes) (?:only )?"
    r"(?:in|under|through|via|into|behind|next to|alongside|beside)(?! and)",
    rf"(?:is|are|gets?) (?:(?:always|only|all|also|actually|auto-?) ?)?(?:{ROUTINES})(?! (?:twice|wrong|incorrectly"
    r"|and))",
    r"(?:is|are|stays?) (?:\w+ )?(?:deprecated|frozen|legacy|immutable|append-only|read-only|forward-only|canonical"
    r"|eventually consistent)",
    r"(?:is|are) (?:\w+ ){0,2}(?:legacy|case-(?:in)?sensitive|(?:kebab|snake|camel|pascal)[-_ ]?case|utc"
    r"|(?:read )?replica)",
    r"(?:has|have|gets?) (?:its|their) own",
    r"source of truth|on purpose|by design|deliberately|intentionally|owns|rate[ -]limits|stands for|refers to",
    r"(?<=_quote )means|(?<=_code )means|(?<=s )(?:follow|use|start with|end with|come from"
    r"|happen (?:\w+ly|on|from|through))",
    r"only (?:supports?|accepts?|allows?|talks?|deploys?|works with)|(?:doesn't|don't|does not) (?:support|guarantee)",
)
HABITUAL = any_of(
    r"is|are|isn't|aren't|has|have|retries|goes|does",
    rf"(?:{BEHAVIOURS})s|(?:(?<=s )|(?<=never )|(?<=only )|(?<=always )|(?<=n't ))(?:{BEHAVIOURS}|work)",
)
QUANTIFIED = any_of(
    r"always|never|every|everywhere|only|all|per|nightly|at most|at least|up to|no more than|even (?:for|though|in)"
)
CONTRAST = re.compile(r"[,;] (?:and )?(?:not|never)\b|\b(?:instead of|rather than)\b|\bnot .{1,40}\bbut\b")
REASON = any_of(
    r"because|since|otherwise|or else|or (?:it|they|the \w+) (?:will|won't|\w+s|\w+ly)|that's why|which is why"
)
# A fact from which a standing duty follows.
CONSEQUENCE = re.compile(
    r"\bso (?:no (?!need|rush|worries)|never |always |any\w* |every\w* |nothing "
    r"|(?!i\b|it\b|that\b|this\b)(?:\S+ ){1,4}"
    r"(?:has to|have to|must|can't|cannot|can never|should never|always|needs an?|requires)\b)"
    r"|, which means |[,;] (?:so )?(?:you (?:always )?(?:have|need) to|don't \w+ \w+ for any)"
)
CORRECTS = re.compile(
    r"^(?:(?:hm+,? )?no+\b(?! (?:worries|problem|need|rush|idea|thanks))|nope|nah|wrong|not quite|not exactly"
    r"|actually|careful"
    r"|correction|that's (?:wrong|not (?:right|how|true|quite)|incorrect))"
)
ASIDE = any_of(r"fyi|fwiw|heads[ -]up|just so you know|note that|be aware|for context|gotcha|btw|by the way")
