"""A program's output as an item for the model."""

import sys

from nova_core.chat.items import Output
from nova_core.outbound.gate import Gate
from nova_core.system.condensing import condensed
from nova_core.system.display import shortened


def program_output(
    gate: Gate, title: str, text: str, limit: int = sys.maxsize, kind: str = "output"
) -> Output:
    """It is masked before it is cut, since no detector would know half a secret."""
    masked = gate.output(kind, text)
    short = shortened(condensed(masked.text), limit)
    return Output.of(title, masked if short == masked.text else gate.output(kind, short))
