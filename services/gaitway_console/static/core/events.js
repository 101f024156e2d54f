// Follows the server-sent events with fetch, since EventSource cannot send a key in a header.

import { send } from "./api.js";
import { pause, whenVisible } from "./timing.js";

const RETRY_MS = 1000;
/** The server sends a keep-alive every 10 s, so a longer silence is a dead connection. */
const SILENCE_MS = 25_000;
/** The server marks a sighting as late after the same delay. */
const LATE_MS = 10_000;

const dispatcher = new EventTarget();
const dispatch = (type, detail) => dispatcher.dispatchEvent(new CustomEvent(type, { detail }));

/** `heardMs` is by the browser's clock. The server's is `aheadMs` ahead of that. */
export const stream = { isConnected: false, lastId: null, aheadMs: 0, heardMs: Date.now() };

/** Tells a walk that has just ended from an old one that is updated, or that was missed. */
export const isRecent = (sighting) =>
  !sighting.late && Date.parse(sighting.ended_at) > Date.now() + stream.aheadMs - LATE_MS;

/** Calls `listener(data, type)` for the server's event types, or `connection`, until `signal`. */
export function onEvents(types, listener, signal) {
  for (const type of types) {
    dispatcher.addEventListener(type, (event) => listener(event.detail, type), { signal });
  }
}

/** Follows the stream for as long as the page is open. Resolves after the first attempt. */
export function followEvents() {
  const attempted = new Promise((resolve) => onEvents(["connection"], resolve));
  keepListening();
  return attempted;
}

async function keepListening() {
  for (;;) {
    await whenVisible();
    // Whatever ended the stream, it is resumed after the last event.
    await listen().catch(() => {});
    setConnected(false);
    await pause(RETRY_MS);
  }
}

async function listen() {
  const connection = new AbortController();
  const { signal } = connection;
  const disconnect = () => connection.abort();
  // A browser allows six connections to a host, so hidden tabs close theirs.
  document.addEventListener("visibilitychange", disconnect, { signal });
  let watchdog = setTimeout(disconnect, SILENCE_MS);
  try {
    const headers = stream.lastId && { "Last-Event-ID": stream.lastId };
    const answer = await send("GET", "/events", { headers, signal });
    stream.aheadMs = Date.parse(answer.headers.get("Date")) - Date.now() || 0;
    for await (const message of messages(answer)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(disconnect, SILENCE_MS);
      stream.heardMs = Date.now();
      stream.lastId = message.id ?? stream.lastId;
      if (!stream.isConnected) setConnected(true);
      if (message.data) dispatch(message.event, JSON.parse(message.data));
    }
  } finally {
    clearTimeout(watchdog);
    disconnect();
  }
}

async function* messages(answer) {
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      yield Object.fromEntries([...block.matchAll(/^(\w+): (.*)$/gm)].map(([, ...field]) => field));
    }
  }
}

function setConnected(isConnected) {
  stream.isConnected = isConnected;
  dispatch("connection", isConnected);
}
