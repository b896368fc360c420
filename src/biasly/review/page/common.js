import { callApi } from "./signed-in.js";

const SLOW_MS = 700;

export const byId = (id) => document.getElementById(id);
export const notify = (message) => (byId("notice").textContent = message);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const page = { isBusy: false, moderator: null };

/** Strings become text nodes, so nothing that a user wrote is read as HTML. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export function timeElement(seconds) {
  const date = new Date(1000 * seconds);
  const shown = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return element("time", { dateTime: date.toISOString() }, shown);
}

/** Returns the response's body, or null after showing why the request failed. */
export async function request(method, path, options = {}) {
  document.body.ariaBusy = page.isBusy = true;
  const timer = setTimeout(notify, SLOW_MS, "Waiting for the server…");
  try {
    const { ok, body } = await callApi(method, `review/api/${path}`, options);
    notify(body.error?.message ?? body.conflict ?? "");
    return ok ? body : null;
  } catch {
    notify("The server did not answer. Try again: doing the same thing twice is safe.");
    return null;
  } finally {
    clearTimeout(timer);
    document.body.ariaBusy = page.isBusy = false;
  }
}
