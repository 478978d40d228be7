"""Gradio's own chat page on a scripted back end. Run with a file of replies; it prints its URL."""

import json
import sys
import time
from pathlib import Path

import gradio

replies = json.loads(Path(sys.argv[1]).read_text())


def answer(message, history):
    reply = replies.pop(0).replace("{id}", message.split()[-1])
    yield reply[: len(reply) // 2]
    time.sleep(2 if replies else 0.3)  # longer than Nova waits for a page to settle
    yield reply


page = gradio.ChatInterface(answer, analytics_enabled=False)
_, url, _ = page.launch(
    server_name="127.0.0.1", share=False, ssr_mode=False, quiet=True, prevent_thread_lock=True
)
print(url, flush=True)
sys.stdin.read()
