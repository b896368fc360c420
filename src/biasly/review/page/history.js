import { byId, element, page, request, timeElement } from "./common.js";

const WORDING = {
  approved: "approved",
  removed: "removed",
  undone: "undid their decision on",
  held: "The model held",
  reported: "A reader reported",
  appealed: "The author appealed",
  edited: "The author edited",
  expired: "Time ran out for",
};

let undo = null;
let query = {};

export function openHistory(onUndo) {
  undo = onUndo;
  load();
}

async function load(before) {
  const id = byId("find").elements.comment.value.trim();
  query = before ? { ...query, before } : { ...(id && { id }) };
  const answer = await request("GET", `history?${new URLSearchParams(query)}`);
  if (!answer) return;
  if (!before) byId("events").replaceChildren();
  byId("events").append(...answer.events.map(eventElement));
  byId("no-events").hidden = byId("events").children.length > 0;
  byId("older").hidden = answer.events.length < page.moderator.page_size;
  byId("older").onclick = () => load(answer.events.at(-1).number);
}

function eventElement({ item, id, action, time, moderator, excerpt, can_undo }) {
  const who = moderator && element("b", {}, element("bdi", {}, moderator));
  const what = element("span", {}, who, ` ${WORDING[action]} `, element("bdi", {}, id));
  const button = can_undo ? element("button", { onclick: () => undo(item) }, "Undo") : null;
  const text = excerpt
    ? element("details", {}, element("summary", {}, "Show the comment"), element("p", { dir: "auto" }, excerpt))
    : element("p", { className: "aside" }, "Its text is not stored.");
  return element("li", {}, element("p", { className: "bar" }, what, timeElement(time), button), text);
}

byId("find").onsubmit = (event) => {
  event.preventDefault();
  load();
};
