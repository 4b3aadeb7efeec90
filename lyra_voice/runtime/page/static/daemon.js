// Talking to the daemon: one stream of news in, and a request out for each button.

import { $, write } from "./dom.js";

const RETRY_MS = 2000;
const SILENCE_MS = 10000;
const TOAST_MS = 6000;
const UNREACHABLE = "Lyra cannot be reached. If it was restarted or the page was turned off, run `lyra ui` again.";

// The token moves out of the address bar, where it could be seen or shared by mistake.
function authorisation() {
  if (location.hash) {
    sessionStorage.setItem("token", location.hash.slice(1));
    history.replaceState(null, "", location.pathname);
  }
  return { Authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` };
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    const whole = (rest + part.value).split("\n");
    rest = whole.pop();
    yield* whole;
  }
}

// Only while the page can be seen: a hidden tab costs Lyra nothing.
export function follow(onNews, onTrouble) {
  let stream, retry;

  async function connect() {
    stream?.abort();
    clearTimeout(retry);
    const mine = (stream = new AbortController());
    if (document.hidden) return;
    const reconnectIn = (ms) => {
      clearTimeout(retry);
      retry = setTimeout(connect, ms);
    };
    let trouble = UNREACHABLE;
    try {
      const response = await fetch("news", { headers: authorisation(), signal: mine.signal });
      if (!response.ok) trouble = (await response.json()).error;
      if (response.status === 401) return onTrouble(trouble);
      for await (const line of response.ok ? lines(response) : []) {
        reconnectIn(SILENCE_MS);
        onNews(JSON.parse(line));
      }
    } catch (error) {
      if (!mine.signal.aborted) console.warn(error);
    }
    if (mine !== stream) return;
    onTrouble(trouble);
    reconnectIn(RETRY_MS);
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("hashchange", connect);
  connect();
}

let toastTimer;

// Says whether it was done. If not, the reason is shown.
export async function act(message) {
  let trouble = "";
  try {
    const request = { method: "POST", headers: authorisation(), body: JSON.stringify(message) };
    const response = await fetch("act", request);
    if (!response.ok) trouble = (await response.json()).error;
  } catch {
    trouble = UNREACHABLE;
  }
  write($("toast"), trouble);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write($("toast"), ""), TOAST_MS);
  return !trouble;
}
