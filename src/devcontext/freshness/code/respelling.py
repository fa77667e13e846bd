"""Where a language has two spellings for one thing, the rule that picks one. None means: as written."""

import html
from collections.abc import Callable, Sequence

from tree_sitter import Node

from devcontext.freshness.code import literals

Item = Node | str

OPEN = "\x01"
CLOSE = "\x02"
END = ";"
# The comma of `(a,)`, which is not a trailing comma.
_SINGLE = "\x03"
_MACRO_PARAMETERS = "\x04"


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def parts_of(node: Node) -> list[Node]:
    """Children without comments and line continuations."""
    return [child for child in node.children if not child.is_extra and not child.type.endswith("comment")]


def unwrapped(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "parenthesized_type") and len(parts := parts_of(node)) == 3:
        node = parts[1]
    return node


def _named(node: Node) -> list[Node]:
    return [part for part in parts_of(node) if part.is_named]


def _listed(elements: Sequence[Node]) -> list[Item]:
    items: list[Item] = [item for element in elements for item in (",", element)]
    return [*elements, _SINGLE] if len(elements) == 1 else items[1:]


def _tuple(node: Node) -> list[Item]:
    elements = _named(node)
    if len(elements) == 1 and not any(child.type == "," for child in node.children):
        return [*elements]
    return ["(", *_listed(elements), ")"]


def _without_parentheses(node: Node) -> list[Item]:
    return [part for part in parts_of(node) if part.type not in ("(", ")")]


def _with_inner(node: Node, data: bytes, inner: Sequence[Node], as_text: Callable[[str], str]) -> list[Item]:
    """`data`, which starts where `node` does, as string tokens between the `inner` nodes."""
    items: list[Item] = []
    at = 0
    for part in inner:
        items.append(as_text(data[at : part.start_byte - node.start_byte].decode(errors="replace")))
        items.append(part)
        at = part.end_byte - node.start_byte
    return [*items, as_text(data[at:].decode(errors="replace"))]


def _python_string(node: Node) -> list[Item]:
    prefix = text_of(node.children[0]).lower().rstrip("\"'")
    kind = "b" if "b" in prefix else "t" if "t" in prefix else ""
    items: list[Item] = [literals.string_token("", kind)]
    for part in node.children[1:-1]:
        if part.type == "interpolation":
            items += [part, literals.string_token("", kind)]
            continue
        body = text_of(part)
        if "f" in prefix or "t" in prefix:
            body = body.replace("{{", "{").replace("}}", "}")
        value = body if "r" in prefix else literals.unescape(body, "bytes" if kind == "b" else "python")
        items.append(literals.string_token(value, kind))
    return items


def _python_format(node: Node) -> list[Item]:
    return _with_inner(node, node.text or b"", _named(node), literals.string_token)


def _python_block(node: Node) -> list[Item]:
    statements = [statement for statement in _named(node) if not _is_docstring(statement)]
    return [OPEN, *(item for statement in statements for item in (statement, END)), CLOSE]


def _is_docstring(statement: Node) -> bool:
    if statement.type == "expression_statement" and len(parts := parts_of(statement)) == 1:
        statement = unwrapped(parts[0])
    strings = _named(statement) if statement.type == "concatenated_string" else [statement]
    return all(s.type == "string" and all(part.type != "interpolation" for part in s.children) for s in strings)


def _python_statement(node: Node) -> list[Item] | None:
    return _tuple(node) if node.child_count > 1 else None


def _python_arguments(node: Node) -> list[Item] | None:
    arguments = _named(node)
    if not arguments and node.parent and node.parent.type == "class_definition":
        return []
    if len(arguments) == 1 and unwrapped(arguments[0]).type == "generator_expression":
        return [*arguments]
    return None


def _python_subscript(node: Node) -> list[Item]:
    value, _, *inside, _ = parts_of(node)
    if len(inside) == 1 and unwrapped(inside[0]).type == "tuple" and _named(unwrapped(inside[0])):
        inside = parts_of(unwrapped(inside[0]))[1:-1]
    elements = [part for part in inside if part.type != ","]
    return [value, "[", *(_listed(elements) if len(inside) > 1 else inside), "]"]


def _python_targets(node: Node) -> list[Item]:
    """`del (a, b)` and `with (a, b):` mean what they do without parentheses."""
    parts = _without_parentheses(node)
    last = parts[-1]
    if isinstance(last, Node) and (len(parts) == 1 or node.type == "delete_statement"):
        inner = unwrapped(_named(last)[0] if last.type == "with_item" else last)
        if inner.type in ("tuple", "expression_list"):
            return [*parts[:-1], *_without_parentheses(inner)]
    return parts


def _arrow_function(node: Node) -> list[Item] | None:
    bare = node.child_by_field_name("parameter")
    return bare and [item for part in parts_of(node) for item in (("(", part, ")") if part == bare else (part,))]


def _new(node: Node) -> list[Item] | None:
    return None if node.child_by_field_name("arguments") else [*parts_of(node), "(", ")"]


def _sequence(node: Node) -> list[Item]:
    items: list[Item] = []
    pending = [node]
    while pending:
        part = unwrapped(pending.pop())
        if part.type == node.type:
            pending += parts_of(part)[::-1]
        else:
            items.append(part)
    return items


def _member(node: Node) -> list[Item] | None:
    """`{"a": 1}` is `{a: 1}`."""
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    if key is None or key.type != "string":
        return None
    name = text_of(key)[1:-1]
    if not (name.isascii() and name.replace("$", "_").replace("_", "a").isalnum()):
        return None
    return [name if part == key else part for part in parts_of(node)]


def _template(node: Node) -> list[Item]:
    inner = [part for part in node.children if part.type in ("template_substitution", "template_type")]
    if not inner and not (node.parent and node.parent.type == "call_expression"):
        return [literals.string_token(literals.unescape(text_of(node)[1:-1], "script"))]
    return _with_inner(node, node.text or b"", inner, literals.string_token)


def _regex(node: Node) -> list[Item]:
    pattern, _, flags = text_of(node).rpartition("/")
    return [literals.string_token(pattern, "/" + "".join(sorted(flags)))]


def _jsx_element(node: Node) -> list[Item]:
    """Formatters reflow the text between tags and turn its spaces into `{" "}`, so only its words count."""
    items: list[Item] = []
    text = ""
    for part in parts_of(node):
        if part.type in ("jsx_text", "html_character_reference"):
            text += text_of(part)
        elif part.type != "jsx_expression" or any(text_of(inner).strip("\"' ") for inner in _named(part)):
            items += [literals.string_token("".join(html.unescape(text).split())), part]
            text = ""
    return items


def _jsx_attribute(node: Node) -> list[Item]:
    return [
        literals.string_token(html.unescape(text_of(part)[1:-1])) if part.type == "string" else part
        for part in parts_of(node)
    ]


def _rust_body(node: Node) -> list[Item]:
    """rustfmt adds and removes the braces around the one expression of a match arm or closure."""
    *head, body = (part for part in parts_of(node) if part.type != ",")
    while body.type == "block" and len(inside := parts_of(body)) == 3:
        only = inside[1]
        if only.type == "expression_statement" and (only.child_count == 1 or _is_rust_jump(only)):
            only = only.children[0]
        if text_of(only).endswith(";"):
            break
        body = only
    return [*head, body, ","] if node.type == "match_arm" else [*head, body]


def _is_rust_jump(statement: Node) -> bool:
    return statement.children[0].type in ("return_expression", "break_expression", "continue_expression")


def _rust_statement(node: Node) -> list[Item] | None:
    return [node.children[0]] if _is_rust_jump(node) else None


def _macro_parameters(node: Node) -> list[Item]:
    # `#define F(x)` takes an argument and `#define F (x)` does not.
    return [_MACRO_PARAMETERS, *parts_of(node)]


RULES: dict[tuple[str, str], Callable[[Node], list[Item] | None]] = {
    (family, kind): rule
    for family, kinds, rule in (
        ("python", "string", _python_string),
        ("python", "format_specifier", _python_format),
        ("python", "block", _python_block),
        ("python", "expression_statement", _python_statement),
        ("python", "tuple tuple_pattern expression_list pattern_list", _tuple),
        ("python", "argument_list", _python_arguments),
        ("python", "subscript", _python_subscript),
        ("python", "import_from_statement", _without_parentheses),
        ("python", "with_clause delete_statement", _python_targets),
        ("script", "arrow_function", _arrow_function),
        ("script", "new_expression", _new),
        ("script", "sequence_expression", _sequence),
        ("script", "pair pair_pattern method_definition method_signature property_signature", _member),
        ("script", "field_definition public_field_definition enum_assignment", _member),
        ("script", "template_string template_literal_type", _template),
        ("script", "regex", _regex),
        ("script", "jsx_element", _jsx_element),
        ("script", "jsx_attribute", _jsx_attribute),
        ("rust", "tuple_expression tuple_type tuple_pattern", _tuple),
        ("rust", "match_arm closure_expression", _rust_body),
        ("rust", "expression_statement", _rust_statement),
        ("c", "preproc_params", _macro_parameters),
    )
    for kind in kinds.split()
}
