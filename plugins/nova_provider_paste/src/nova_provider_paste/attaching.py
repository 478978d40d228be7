"""Dividing a message that is too long for the box into a short one and a file."""

from nova_core.api import Message

_THE_REST = (
    "The attached file {name} holds the files and output that belong to this message. Read it to"
    " its end: the id that ends my message is on its last line."
)
_ALL_OF_IT = (
    "My message is in the attached file {name}. Read it to its end, and do what it asks. The id"
    " that ends my message is on its last line."
)
_PROOF = " End your reply with that line."


def divide(message: Message, name: str, box: int, *, echoes: bool) -> tuple[str, str]:
    """The text for the box, and that of the file `name`.

    Instructions stay in the box if they fit, since chats heed them less in a file. Only the file
    has the id, at its end, so a reply that repeats the id has been read that far.
    """
    proof = "" if echoes else _PROOF
    rest, _, footer = message.text.rpartition("\n")
    kept = []
    for passage in message.material:
        before, _, rest = rest.partition(f"{passage}\n")
        kept.append(before)
    words = (each.strip("\n") for each in (*kept, rest, _THE_REST.format(name=name) + proof))
    short = "\n\n".join(filter(None, words))
    if message.material and len(short) <= box:
        return short, "\n\n".join([*message.material, footer])
    return _ALL_OF_IT.format(name=name) + proof, message.text
