// The stand-in server's reply as a stream, for the front ends that other people made.

/** Yields the reply so far, at the times that its frames give. */
export async function* ask(text) {
  window.pending = true;
  const body = JSON.stringify({ chat: "only", text, temporary: false });
  const { turn } = await (await fetch("/api/send", { method: "POST", body })).json();
  let elapsed = 0;
  for (const frame of turn.frames.filter((each) => each.text)) {
    await new Promise((resolve) => setTimeout(resolve, (frame.at - elapsed) * 1000));
    elapsed = frame.at;
    yield frame.text;
  }
  setTimeout(() => (window.pending = false), 500); // a page may still be drawing
}
