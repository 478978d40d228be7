// Deep Chat, which is wholly inside a shadow root and has no Copy button.
import "deep-chat";
import { ask } from "./ask.js";

async function handler({ messages }, signals) {
  signals.onOpen();
  for await (const text of ask(messages.at(-1).text)) await signals.onResponse({ text, overwrite: true });
  signals.onClose();
}

const chat = document.createElement("deep-chat");
chat.style.cssText = "width: 800px; height: 600px";
chat.connect = { stream: true, handler };
document.body.append(chat);
