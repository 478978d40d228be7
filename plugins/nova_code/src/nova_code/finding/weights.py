"""What each kind of evidence is worth: first for a file, and then for a piece among its file's."""

import math
from collections.abc import Mapping

from nova_code.finding.pieces import File, Piece

# A point makes a file or a piece e times as likely to need the change.
_OF_A_FILE = {
    "file named": 2.2,
    "module": 1.5,
    "path": 1.5,
    "defined words": 0.3,
    "file defines": 0.3,
    "file words": 2.2,
    "file title": 0.9,
    "file keys": 0.4,
    "its test": 0.6,
    "folder words": 0.9,
    "depth": -0.7,
}
_OF_A_ROLE = {"declares": -1.0, "no code": -3.0, "foreign": -2.0, "aside": -3.5}
_OF_A_PIECE = {
    "pointed at": 2.2,
    "named": 1.2,
    "holder named": 1.3,
    "uses": 2.0,
    "says": 1.3,
    "quoted": 1.0,
    "key": 0.5,
    "listed": 1.0,
    "decides": 1.0,
    "tested": 0.3,
    "reached": 1.2,
    "words": 2.7,
    "title": 1.4,
    "name words": 1.3,
    "holder words": 1.0,
}
NAMED_IN_FULL = 1.2
"""The strength of a name with its holder's, as in `Basket.total`. A bare one has at most 1."""
WHOLE_TASK = _OF_A_FILE | _OF_A_ROLE | _OF_A_PIECE
TITLE_ALONE = WHOLE_TASK | {"file words": 0, "file title": 3, "words": 0, "uses": 0, "title": 4}
_OF_A_LONE_PIECE = {"words": 3.5, "reached": 1.5, "path": 1.0} | _OF_A_ROLE
_PIECES_FOR_THEIR_FILE = 0.6
"""A large file has many pieces that match a little, so their sum counts only in part."""


def scored(files: list[File], weights: Mapping[str, float]) -> dict[Piece, float]:
    """The logarithm of each piece's odds. Imports and tests have none."""
    scores: dict[Piece, float] = {}
    for file in files:
        own = {x: x.fault_prone + _sum(x.evidence, weights) for x in file.code_pieces}
        together = math.log(math.fsum(map(math.exp, own.values())) or 1)
        of_file = _sum(file.evidence, weights) + together * _PIECES_FOR_THEIR_FILE
        scores |= {piece: of_file + score - together for piece, score in own.items()}
    return scores


def scored_alone(files: list[File]) -> dict[Piece, float]:
    """The same without the task's names, and without the words of the rest of the piece's file."""
    of_files = {file: _sum(file.evidence, _OF_A_LONE_PIECE) for file in files}
    return {
        piece: of_files[file] + piece.fault_prone + _sum(piece.evidence, _OF_A_LONE_PIECE)
        for file in files
        for piece in file.code_pieces
    }


def _sum(evidence: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum([weights.get(kind, 0) * strength for kind, strength in evidence.items()])
