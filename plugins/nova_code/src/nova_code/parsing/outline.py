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
# A macro that stands alone, or before a declaration's type, leads the grammar astray.
_SPECIFIER_MACRO = re.compile(
    r"^([ \t]*+(?:(?:inline|static|template <[^<>\n]*>) )?)(?:[A-Z][A-Z\d]*+_[A-Z\d_]++ ?)+"
    r"(?=$(?!\n\s*[,})]|\n\w+\()|[a-z][\w:]*[ <][\w*&]|template)",
    re.MULTILINE,
)


def outline(language: str, text: str) -> list[Row]:
    if language in ("c", "cpp"):
        text = _SPECIFIER_MACRO.sub(r"\1", text)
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
            elif not is_local or node.end_point[0] > node.start_point[0]:
                stack += reversed(node.named_children)
            continue
        outer = node.parent if node.parent and node.parent.type in _WRAPPERS else node
        first, last = outer.start_point[0] + 1, node.end_point[0] + bool(node.end_point[1])
        yield first, last, kind, _receiver(node) + name
        is_code = kind in ("function", "method", "value")
        if not is_code or last - first > LONG_FUNCTION:
            yield from _within(node, is_local=is_code)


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
    name = ((inner and inner.text) or b"").decode(errors="replace").replace("::", ".")
    return name if len(name) < 100 and len(name.split()) == 1 else ""


def _receiver(node: Node) -> str:
    """Go's methods stand outside their type."""
    receiver = node.child_by_field_name("receiver")
    if not (receiver and receiver.text):
        return ""
    words = receiver.text.decode(errors="replace").partition("[")[0].replace("*", " ")
    return "".join(words.strip("()").split()[-1:]) + "."
