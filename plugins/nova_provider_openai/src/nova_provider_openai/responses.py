"""The Responses API: its turns, and the events of its stream."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from nova_core.api import Image
from nova_provider_openai.wire import Answer, Refusal

_TEXT = ("response.output_text.delta", "response.refusal.delta")
_ENDS = ("response.completed", "response.incomplete", "response.failed")


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{b64encode(image.data).decode()}"


def user_turn(text: str, images: Iterable[Image]) -> dict[str, Any]:
    pictures = [
        {"type": "input_image", "image_url": data_url(each), "detail": "auto"} for each in images
    ]
    return {"role": "user", "content": [*pictures, {"type": "input_text", "text": text}]}


def request_for(model: str, turns: list[dict[str, Any]]) -> dict[str, Any]:
    return {"model": model, "input": turns, "store": False, "stream": True}


def absorb_response(answer: Answer, event: Any) -> None:
    """Only a completed response finishes the answer. Events of other kinds are passed over."""
    kind = event.get("type")
    if kind in _TEXT:
        answer.add(event["delta"])
    elif kind == "error" or event.get("error"):
        raise Refusal(event.get("error") or event)
    elif kind == "response.output_item.added":
        if event["item"].get("type") == "message" and answer.pieces:
            answer.add("\n\n")
    elif kind in _ENDS:
        _end(answer, kind.removeprefix("response."), event.get("response") or {})
    elif event.get("object") == "response":  # from a server that doesn't stream
        _end(answer, event["status"], event)


def _end(answer: Answer, status: str, response: Any) -> None:
    if status == "failed":
        raise Refusal(response.get("error") or "the response failed")
    messages = (item for item in response.get("output") or () if item.get("type") == "message")
    whole = "\n\n".join(
        "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])
        for item in messages
    )
    if whole.strip():  # some servers leave it out, having streamed it
        answer.pieces = [whole]
    answer.prompt_tokens = int((response.get("usage") or {}).get("input_tokens") or 0)
    answer.finish, answer.is_over = "stop" if status == "completed" else "length", True
