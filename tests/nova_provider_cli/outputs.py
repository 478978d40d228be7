"""What each vendor's program prints, as steps for its stand-in."""

import json

from nova_core import api


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def answer(vendor, text, session="s-1", tool=False):
    if vendor == "claude":
        block = {"type": "tool_use", "name": "Read"} if tool else {"type": "text", "text": text}
        result = {"type": "result", "subtype": "success", "result": text, "session_id": session}
        return {"out": lines({"type": "assistant", "message": {"content": [block]}}, result)}
    if vendor == "codex":
        events = lines(
            {"type": "thread.started", "thread_id": session},
            {"type": "error", "message": "Reconnecting... 1/5"},
            {"type": "item.started", "item": {"type": "file_change" if tool else "reasoning"}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed"},
        )
        return {"out": events}
    result = {"session_id": session, "response": text, "stats": {"tools": {"totalCalls": +tool}}}
    return {"out": "[notice] Loaded cached credentials.\n" + json.dumps(result, indent=2)}


def claude_error(text):
    return {"out": lines({"type": "result", "is_error": True, "result": text}), "status": 1}


def claude_says(text, response="r-1", **fields):
    message = {"id": response, "content": [{"type": "text", "text": text}]}
    return {"type": "assistant", "uuid": text, "message": message, **fields}


def claude_run(*messages, **fields):
    """As in the real program, the result repeats the last message."""
    text, failed = messages[-1]["message"]["content"][0]["text"], "error" in messages[-1]
    result = {"type": "result", "result": text, "is_error": failed, "session_id": "s-1", **fields}
    return {"out": lines(*messages, result), "status": +result["is_error"]}


def gemini_run(response, **fields):
    return {"out": json.dumps({"session_id": "s-1", "response": response, **fields}, indent=2)}


def gemini_error(message, code):
    error = json.dumps({"error": {"type": "Error", "message": message, "code": code}}, indent=2)
    return {"err": f"Loaded cached credentials.\n[ERROR] {error}\n", "status": code % 256}


def say(chat, text="hello"):
    return chat.send(api.Message("m1", text))
