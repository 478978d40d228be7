"""The definitions in a file, as its grammar sees them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from nova_code.parsing import LONG_FUNCTION, Row
from nova_code.parsing.grammars import parse

_KINDS = {
    "class": "class_declaration abstract_class_declaration class_specifier class",
    "function": "function_definition function_declaration generator_function_declaration"
    " function_item function_signature_item function_expression",
    "method": "method_definition method_declaration constructor_declaration"
    " compact_constructor_declaration abstract_method_signature",
    "interface": "interface_declaration annotation_type_declaration",
    "trait": "trait_item trait_declaration",
    "impl": "impl_item",
    "struct": "struct_item struct_specifier struct_declaration union_item union_specifier",
    "record": "record_declaration",
    "enum": "enum_item enum_specifier enum_declaration",
    "type": "type_spec type_alias type_item type_alias_declaration type_definition",
    "module": "mod_item internal_module",
    "macro": "macro_definition preproc_function_def",
    "property": "property_declaration",
    "value": "variable_declarator assignment_expression pair field_definition"
    " public_field_definition const_item static_item const_spec var_spec preproc_def"
    " init_declarator",
}
_KIND_OF = {node: kind for kind, nodes in _KINDS.items() for node in nodes.split()}
_FUNCTIONS = {"arrow_function", "function_expression", "generator_function", "func_literal"}
# These also stand for a mere mention of the type.
_NEED_A_BODY = ("_specifier", "mod_item")
_NAME_FIELDS = ("name", "declarator", "left", "key", "property", "type")
_WRAPPERS = ("template_declaration", "export_statement")
_TYPE_ARGUMENTS = re.compile(r"(?s)<.*>(?=::)")
# After a macro, the C grammars may take any block for a function.
_MISREAD = ("catch", "else", "if", "namespace", "switch", "while")
_MACRO = r"[A-Z][A-Z\d]*+_[A-Z\d_]++"
_ARGUMENTS = r"(?:\((?:[^()\n]++|\([^()\n]*+\))*+\))?"
# These lead the C grammars astray. Each gives way to its group, so that no line moves.
_MISLEADING_MACROS = (
    # A macro that stands alone, or before a declaration's type.
    rf"^([ \t]*+(?:(?:inline|static|template ?<[^<>\n]*>) )?)(?:{_MACRO}{_ARGUMENTS}:? ?)+"
    rf"(?=$(?!\n\s*[,{{)]|\n(?!{_MACRO}\()\w+\()|[A-Za-z][\w:]*[ <][\w*&]|template|\w++::)",
    # One before the name, as in `class MY_API Basket` or `int MY_API total(`.
    rf"(\b(?:class|struct) )(?:{_MACRO} )+(?!final)(?=\w++\s*(?:[:{{]|final))",
    rf"^([ \t]*+(?:static )?(?!static|const|return)[a-z]\w*+ ){_MACRO} (?=[\w:<>]++\()",
    # One after the parameters.
    rf"(\)(?: const)?) {_MACRO}{_ARGUMENTS}(?=\s*+[{{:]|(?<=[A-Z]);)",
)
# Any expression may stand there, and the grammar loses the function over some.
_DEDUCED_TYPE = re.compile(r"-> decltype\([^{};]{1,600}\)(?=\s*\{)")


def outline(language: str, text: str) -> list[Row]:
    for pattern in _MISLEADING_MACROS if language in ("c", "cpp") else ():
        text = re.sub(pattern, r"\1", text, flags=re.MULTILINE)
    if language == "cpp":
        text = _DEDUCED_TYPE.sub(lambda match: "-> int" + "\n" * match[0].count("\n"), text)
    return list(_within(parse(language, text), is_local=False))


def _within(parent: Node, *, is_local: bool) -> Iterator[Row]:
    """Inside a function only further functions and classes count, and only if it is long."""
    stack = parent.named_children[::-1]
    while stack:
        node = stack.pop()
        kind = _kind(node)
        name = _name(node) if kind and not (is_local and kind == "value") else ""
        if not name:
            if node.type in _FUNCTIONS:
                yield from [*_within(node, is_local=True)] or _default_export(node)
            elif node.type == "macro_invocation" and not is_local:
                yield from _in_macro(node.children[-1])
            elif not is_local or node.end_point[0] > node.start_point[0]:
                stack += reversed(node.named_children)
            continue
        outer = node.parent if node.parent and node.parent.type in _WRAPPERS else node
        first, last = outer.start_point[0] + 1, node.end_point[0] + bool(node.end_point[1])
        yield first, last, kind, _receiver(node) + name
        runs = kind in ("function", "method")
        if not runs or last - first > LONG_FUNCTION:
            yield from _within(node, is_local=runs or kind == "value")


def _in_macro(body: Node) -> list[Row]:
    """To Rust's grammar they are mere tokens, but many a macro only wraps ordinary definitions."""
    text, above = (body.text or b"").decode(errors="replace"), body.start_point[0]
    rows = outline("rust", text[1:-1]) if text.startswith("{") else []
    return [(first + above, last + above, kind, name) for first, last, kind, name in rows]


def _default_export(function: Node) -> list[Row]:
    if not (function.parent and function.parent.type == "export_statement"):
        return []
    return [(function.start_point[0] + 1, function.end_point[0] + 1, "function", "default")]


def _kind(node: Node) -> str:
    kind = _KIND_OF.get(node.type, "")
    if kind == "value":
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if value and value.type in _FUNCTIONS:
            return "function"
        return "" if node.type == "pair" else kind
    is_mention = kind and node.type.endswith(_NEED_A_BODY) and not node.child_by_field_name("body")
    return "" if is_mention else kind


def _name(node: Node) -> str:
    """Followed down through declarators, generics and member accesses."""
    fields = ("type",) if node.type == "impl_item" else _NAME_FIELDS[:-1]
    inner = next(filter(None, map(node.child_by_field_name, fields)), None)
    while inner and inner.type != "qualified_identifier":
        deeper = next(filter(None, map(inner.child_by_field_name, _NAME_FIELDS)), None)
        if not deeper and inner.type.endswith("_declarator") and inner.named_children:
            deeper = inner.named_children[0]
        if not deeper:
            break
        inner = deeper
    name = ((inner and inner.text) or b"").decode(errors="replace")
    name = _TYPE_ARGUMENTS.sub("", name[:300]).replace("::", ".")
    is_misread = node.type == "function_definition" and name in _MISREAD
    return name if len(name) < 100 and len(name.split()) == 1 and not is_misread else ""


def _receiver(node: Node) -> str:
    """Go's methods stand outside their type."""
    receiver = node.child_by_field_name("receiver")
    if not (receiver and receiver.text):
        return ""
    words = receiver.text.decode(errors="replace").partition("[")[0].replace("*", " ")
    return "".join(words.strip("()").split()[-1:]) + "."
