// `/events`, read with fetch since EventSource cannot send a key in a header.

import { send } from "./api.js";
import { pause, whenSeen } from "./timing.js";

const RETRY_MS = 1000;
/** The server speaks every 10 s. */
const SILENCE_MS = 25_000;
/** As long as the server takes to call a sighting late. */
const NEWS_MS = 10_000;

const news = new EventTarget();
const announce = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));

/** `openedMs` is by the server's clock. */
export const stream = { isConnected: false, lastId: null, openedMs: 0 };

/** A resumed stream first brings all that was missed, which may be hours old. */
export const isNews = (sighting) =>
  !sighting.late && Date.parse(sighting.ended_at) > stream.openedMs - NEWS_MS;

/** Calls `listener(data, type)` for the server's event types, or `connection`, until `signal`. */
export function onEvents(types, listener, signal) {
  for (const type of types) {
    news.addEventListener(type, (event) => listener(event.detail, type), { signal });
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
    await whenSeen();
    // However it ended, the way out is the same: say so, and resume after the last event.
    await listen().catch(() => {});
    setConnected(false);
    await pause(RETRY_MS);
  }
}

async function listen() {
  const connection = new AbortController();
  const { signal } = connection;
  const hangUp = () => connection.abort();
  // A browser allows six connections to a host, so tabs that nobody sees give theirs up.
  document.addEventListener("visibilitychange", hangUp, { signal });
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  try {
    const headers = stream.lastId && { "Last-Event-ID": stream.lastId };
    const answer = await send("GET", "/events", { headers, signal });
    stream.openedMs = Date.parse(answer.headers.get("Date")) || 0;
    for await (const message of messages(answer)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      stream.lastId = message.id ?? stream.lastId;
      if (!stream.isConnected) setConnected(true);
      if (message.data) announce(message.event, JSON.parse(message.data));
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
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
  announce("connection", isConnected);
}
