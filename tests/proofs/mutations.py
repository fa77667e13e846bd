"""Small seeded changes to a sample, of the kinds that trouble parsers."""

import re

_PIECES = [
    *"\n\r\t \"'`:,;#&*-|>[]{}()\\/~%$^+?=.<!@0“”\xa0\x0b\x0c\x1c\x85\u2028\u200b\ufeff²٣İß中\0",
    *("\r\n", "\n  - ", "\n  ", "---\n", ": ", " #", " # ", "//", "/*", "*/", "<!--", "```", "## ", "...", "{0}"),
    *("null", "&a ", "*a", "!!map ", "\\ud800", "\\u0000", "9" * 30, "1e999", "0000", "9999", "+99:99", "(?P<", "\\p{"),
]
_VALUES = [
    *("null", "true", "-1", "1e999", "9" * 400, "NaN", '""', '"\\ud800"', '"\\u0000"', '"{"', '"[1]"'),
    *("[]", "{}", "[[]]", "[null]", "[{}]", '["a", 1]', '{"text": 1}', '{"a": {"b": []}}'),
]
_VALUE = re.compile(rb'(?<=[:=] )(?:"(?:[^"\\]|\\.)*"|\[[^\[\]]*\]|\{[^{}]*\}|[\w.-]+)')


def mutated(data, random):
    for _ in range(random.choice((1, 1, 2, 3, 6))):
        start = end = random.randint(0, len(data))
        kind, piece = random.randrange(8), b""
        if kind < 3:
            piece = random.choice(_PIECES).encode()
        elif kind < 5 and (values := list(_VALUE.finditer(data))):
            (start, end), piece = random.choice(values).span(), random.choice(_VALUES).encode()
        elif kind == 5:
            end += random.choice((1, 2, 8, 40))
        elif kind == 6:
            piece = data[random.randint(0, len(data)) :][: random.choice((3, 12, 60))]
        else:
            piece = random.randbytes(1)
        data = data[:start] + piece + data[end:]
    return data
