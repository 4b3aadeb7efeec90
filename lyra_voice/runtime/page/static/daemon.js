// Talking to the daemon: one stream of news in, and a request out for each button.

import { say } from "./format.js";

const RETRY_MS = 2000;
const SILENCE_MS = 4000;
const PATIENCE_MS = 40000; // longer than the daemon waits for its own loop

let most = 50;
let reconnect = () => {};

// What follows the # moves out of the address bar, where it could be seen or shared by mistake.
export function takeLink() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if (secret.startsWith("pair=")) return secret.slice("pair=".length);
  if (secret) sessionStorage.setItem("token", secret);
  return "";
}

// A phone's key outlasts the tab. The owner's token does not.
const authorisation = () => ({ Authorization: `Bearer ${localStorage.getItem("key") ?? sessionStorage.getItem("token") ?? ""}` });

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
// A Lyra that has stopped refuses the connection. One that has frozen takes it, and says nothing.
export function follow(onNews, onTrouble) {
  let stream, timer;
  const after = (ms, then) => {
    clearTimeout(timer);
    timer = setTimeout(then, ms);
  };
  const silent = () => {
    onTrouble("silent");
    after(3 * SILENCE_MS, reconnect);
  };

  reconnect = async () => {
    stream?.abort();
    clearTimeout(timer);
    const mine = (stream = new AbortController());
    if (document.hidden) return;
    let trouble = "stopped";
    after(SILENCE_MS, silent);
    try {
      const response = await fetch(`news?most=${most}`, { headers: authorisation(), signal: mine.signal });
      trouble = { 401: "shut_out", 429: "crowded" }[response.status] ?? trouble;
      for await (const line of response.ok ? lines(response) : []) {
        after(SILENCE_MS, silent);
        onNews(JSON.parse(line));
      }
    } catch (error) {
      if (!mine.signal.aborted) console.warn(error);
    }
    if (mine !== stream) return;
    onTrouble(trouble);
    if (trouble === "shut_out") clearTimeout(timer);
    else after(RETRY_MS, reconnect);
  };

  document.addEventListener("visibilitychange", reconnect);
  reconnect();
}

export function showMore() {
  most *= 4;
  reconnect();
}

// The answer has an `error` if it was not done.
export async function send(message, path = "act") {
  try {
    const request = { method: "POST", headers: authorisation(), body: JSON.stringify(message) };
    const response = await fetch(path, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    return response.status === 401 ? { error: say(path === "pair" ? "pair.refused" : "trouble.shut_out") } : await response.json();
  } catch {
    return { error: say("trouble.unanswered") };
  }
}

export async function pair(code, name) {
  const { key, error } = await send({ code, name }, "pair");
  if (key) {
    localStorage.setItem("key", key);
    reconnect();
  }
  return error;
}
