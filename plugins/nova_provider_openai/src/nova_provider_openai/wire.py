"""What servers send back: streams, whole answers, and errors in their several forms."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

MAX_EVENT_BYTES = 8 * 1024 * 1024
MAX_REPLY_CHARACTERS = 2 * 1024 * 1024
_LOOP_CHARACTERS = 3000
_LOOP_ROUNDS = 5
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError)

_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded"
    r"|(?:prompt|input|request) (?:is )?too (?:long|large)"
    r"|(?:exceed|maximum|overflow|greater than|longer than|reached).{0,80}context"
    r"|context (?:length|size|window|limit).{0,40}(?:exceed|only|too small)",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r'n_ctx"?: ?(\d{1,9})|context (?:length|size|window)(?: is| of| only|:| \()+ ?(\d{1,9})'
)
_UNSUPPORTED = re.compile(
    r"unsupported|not (?:be )?(?:support|permit|allow)|unknown|unrecogni[sz]ed|extra|deprecated"
    r"|missing data",
    re.IGNORECASE,
)
_IMAGES = re.compile(r"image|vision|multi-?modal|mmproj", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)


class Refusal(Exception):
    """An error, as a string or an object, or something else that is no answer."""

    def __init__(self, error: object, status: int = 200, retry_after: float | None = None) -> None:
        super().__init__(error.get("message") or error if isinstance(error, dict) else error)
        self.status = status
        self.retry_after = retry_after
        fields = error if isinstance(error, dict) else {}
        self.code, self.parameter = str(fields.get("code") or ""), str(fields.get("param") or "")
        self.whole = (error if isinstance(error, str) else json.dumps(error))[:10_000]

    @property
    def is_overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self.whole)))

    @property
    def window(self) -> int | None:
        """The model's context in tokens, where the error gives it."""
        found = _WINDOW.search(self.whole)
        return int(found[1] or found[2]) if found else None

    @property
    def may_pass(self) -> bool:
        busy = self.status in (408, 429, 500, 502, 503, 504, 529)
        return busy and not (self.is_overflow or self.refuses_images or self.is_quota)

    @property
    def is_quota(self) -> bool:
        return "insufficient_quota" in self.whole or "usage_limit" in self.code

    @property
    def refuses_images(self) -> bool:
        """Whether it says so, as llama.cpp and Ollama do with status 500."""
        return bool(_IMAGES.search(self.whole) and _UNSUPPORTED.search(self.whole))

    def rejects(self, parameter: str) -> bool:
        """Whether the server takes no such parameter, rather than finding its value too large."""
        named = self.status in (400, 422) and parameter in self.whole and not self.is_overflow
        # Nova sets stream_options itself, so there is no value for the user to correct.
        return named and (parameter == "stream_options" or bool(_UNSUPPORTED.search(self.whole)))


@dataclass
class Answer:
    pieces: list[str] = field(default_factory=list)
    finish: str | None = None
    prompt_tokens: int | None = None
    written: int = 0
    """How much the model wrote, thoughts included. `latest` is the end of that."""
    latest: str = ""
    is_over: bool = False
    """Nothing more is to be read, even if the server keeps the connection open."""

    def add(self, content: str, thought: str = "") -> None:
        self.pieces.append(content)
        self.written += len(thought + content) or 1
        self.latest = (self.latest + thought + content)[-_LOOP_CHARACTERS:]

    @property
    def text(self) -> str:
        # A character beyond 16 bits can arrive as two halves in two pieces.
        joined = "".join(self.pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _THINKING.sub("", joined)

    @property
    def cut(self) -> bool:
        return self.finish in (None, "length", "content_filter", "error", "abort")

    @property
    def failed(self) -> bool:
        """Whether it stops at an empty piece with no end mark, which is all that Ollama says."""
        return self.finish is None and not any(self.pieces[-1:])

    @property
    def loops(self) -> bool:
        """Whether it ends in one passage over and over, as a small model's can for an hour."""
        period = self.latest.find(self.latest[: _LOOP_CHARACTERS // 2], 1)
        return (
            len(self.latest) == _LOOP_CHARACTERS
            and 0 < period <= _LOOP_CHARACTERS // _LOOP_ROUNDS
            and self.latest[period:] == self.latest[:-period]
        )


Absorb = Callable[[Answer, Any], None]
"""Adds one event of a stream to the answer."""


def read_answer(
    chunks: Iterable[bytes], absorb: Absorb, show: Callable[[str], None], *, stop_loops: bool
) -> Answer:
    """Read server-sent events, or the single object of a server that doesn't stream."""
    answer = Answer()
    for payload in _payloads(chunks):
        if payload == b"[DONE]":
            answer.finish = answer.finish or ("stop" if absorb is absorb_completion else None)
            break
        shown = len(answer.pieces)
        try:
            absorb(answer, json.loads(payload.decode("utf-8-sig", "replace")))
        except _MALFORMED as error:
            raise Refusal(f"this is not a chat completion: {error_in(payload)}") from error
        show("".join(answer.pieces[shown:]))
        if answer.is_over:
            break
        if stop_loops and not answer.finish and answer.loops:
            answer.finish = "loop"
            break
        if answer.written > MAX_REPLY_CHARACTERS:
            answer.finish = "length"
            break
    return answer


def error_in(body: bytes) -> object:
    text = body.decode(errors="replace").strip()
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return data.get("error") or data.get("detail") or data if isinstance(data, dict) else data


def absorb_completion(answer: Answer, event: Any) -> None:
    if event.get("error") or event.get("object") == "error":
        raise Refusal(event.get("error") or event)
    if tokens := (event.get("usage") or {}).get("prompt_tokens"):
        answer.prompt_tokens = int(tokens)
    choice = (event.get("choices") or [{}])[0]
    said = choice.get("delta") or choice.get("message") or {}
    content = said.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    answer.add(content, said.get("reasoning") or said.get("reasoning_content") or "")
    whole = "stop" if "message" in choice and "delta" not in choice else None
    answer.finish = choice.get("finish_reason") or answer.finish or whole


def _payloads(chunks: Iterable[bytes]) -> Iterator[bytes]:
    data, other = bytearray(), bytearray()
    for line in _lines(chunks):
        name, _, value = line.partition(b":")
        if name == b"data":
            data += value + b"\n"
        elif name == b"error":  # older llama.cpp
            raise Refusal(error_in(value))
        elif name not in (b"", b"event", b"id", b"retry"):
            other += line + b"\n"
        elif not line:
            yield from filter(None, [bytes(data).strip()])
            data.clear()
        _check_size(len(data) + len(other))
    # An unfinished last event means that the stream was cut.
    if data.rstrip().endswith((b"[DONE]", b"}")):
        yield bytes(data).strip()
    if other:
        yield bytes(other)


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # Split as bytes: read as text, U+2028 inside a reply would end a line.
    pending = b""
    for chunk in chunks:
        *lines, pending = (pending + chunk).split(b"\n")
        yield from (line.removesuffix(b"\r") for line in lines)
        _check_size(len(pending))
    if pending:
        yield pending


def _check_size(size: int) -> None:
    if size > MAX_EVENT_BYTES:
        raise Refusal(f"one part of the answer is larger than {MAX_EVENT_BYTES:,} bytes")
