// assistant-ui, a React chat whose box has a hidden twin for measuring its height.
import * as ui from "@assistant-ui/react";
import { MarkdownTextPrimitive } from "@assistant-ui/react-markdown";
import React from "react";
import { createRoot } from "react-dom/client";
import { ask } from "./ask.js";

const { ComposerPrimitive: Composer, MessagePrimitive: Message, ThreadPrimitive: Thread } = ui;

const adapter = {
  async *run({ messages }) {
    for await (const text of ask(messages.at(-1).content[0].text)) yield { content: [{ type: "text", text }] };
  },
};
const markdown = { Text: () => <MarkdownTextPrimitive smooth={false} /> };
const rows = {
  UserMessage: () => (
    <Message.Root>
      <Message.Parts />
    </Message.Root>
  ),
  AssistantMessage: () => (
    <Message.Root>
      <Message.Parts components={markdown} />
      <ui.ActionBarPrimitive.Copy>Copy</ui.ActionBarPrimitive.Copy>
    </Message.Root>
  ),
};

function Chat() {
  return (
    <ui.AssistantRuntimeProvider runtime={ui.useLocalRuntime(adapter)}>
      <Thread.Messages components={rows} />
      <Composer.Root>
        <Composer.Input maxRows={6} />
        <Composer.Cancel>Cancel</Composer.Cancel>
        <Composer.Send>Send</Composer.Send>
      </Composer.Root>
    </ui.AssistantRuntimeProvider>
  );
}

createRoot(document.body.appendChild(document.createElement("main"))).render(<Chat />);
