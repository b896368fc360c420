import { byId, counted, element, percent, request } from "./common.js";

const TIMEOUT_MS = 65_000; // a summary may read a million items
const NO_GROUP = "no group";
const UNITS = [
  [86_400, "days"],
  [3600, "h"],
  [60, "min"],
];
const COLUMNS = {
  Held: ({ held }) => held.toLocaleString(),
  Upheld: ({ upheld }) => upheld.toLocaleString(),
  Overturned: ({ overturned }) => overturned.toLocaleString(),
  Waiting: ({ waiting }) => waiting.toLocaleString(),
  "Median time to decide": ({ median_seconds }) => duration(median_seconds),
};
const SHARE = {
  "Share overturned": ({ overturned_share: share }) =>
    share ? `${percent(share.value)} (${percent(share.low)} to ${percent(share.high)})` : "–",
};

export async function openSummary() {
  const query = { days: byId("period").value, utc_offset_minutes: -new Date().getTimezoneOffset() };
  const path = `summary?${new URLSearchParams(query)}`;
  const summary = await request("GET", path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!summary) return;
  const totals = Object.entries(COLUMNS).map(([name, cell]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, cell(summary.total))),
  );
  byId("totals").replaceChildren(...totals);
  byId("others").textContent =
    `Readers reported ${counted(summary.reported, "published comment")}, and moderators removed ` +
    `${summary.missed.toLocaleString()}. Authors made ${counted(summary.appealed, "appeal")}, and ` +
    `won ${summary.granted.toLocaleString()}.`;
  byId("unsent").replaceChildren(...summary.unsent.filter(({ error }) => error).map(unsentElement));
  const unfair = summary.groups.filter((row) => row.stands_out).map(groupName);
  byId("unfair").textContent = unfair.length
    ? `Holds are overturned more often than the rest when they name: ${unfair.join(", ")}.`
    : "";
  fillTable(byId("groups"), "Group", groupName, summary.groups);
  fillTable(byId("days"), "Day", (row) => row.day, summary.days);
}

function groupName({ group }) {
  return group ?? NO_GROUP;
}

function unsentElement({ destination, messages, error }) {
  const text = `Not yet delivered to ${destination}: ${counted(messages, "message")} (${error}).`;
  return element("li", {}, `${text} Tell whoever runs this server.`);
}

function fillTable(table, heading, nameOf, rows) {
  const { Held, ...others } = COLUMNS;
  const columns = { Held, ...SHARE, ...others };
  const names = [heading, ...Object.keys(columns)].map((name) => element("th", { scope: "col" }, name));
  const body = rows.map((row) =>
    element(
      "tr",
      { className: row.stands_out ? "stands-out" : "" },
      element("th", { scope: "row" }, nameOf(row)),
      ...Object.values(columns).map((cell) => element("td", {}, cell(row))),
    ),
  );
  table.replaceChildren(element("thead", {}, element("tr", {}, ...names)), element("tbody", {}, ...body));
}

function duration(seconds) {
  if (seconds === null) return "–";
  const [size, unit] = UNITS.find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}

async function suggest() {
  const answer = await request("GET", `threshold?${new URLSearchParams(new FormData(byId("workload")))}`);
  if (!answer) return;
  if (!answer.suggestion) return byId("suggestion").replaceChildren("No comment has been scored in the last week.");
  const { threshold, flags, held_per_day, comments, days } = answer.suggestion;
  const period = days > 1 ? `the last ${days.toFixed(1)} days` : "less than a day, so ask again tomorrow";
  const text =
    `A threshold of ${threshold} would have held about ${Math.round(held_per_day).toLocaleString()} a day. ` +
    `That is from ${counted(comments, "comment")} in ${period}. To use it, start the server with:`;
  byId("suggestion").replaceChildren(element("p", {}, text), element("pre", {}, flags));
}

byId("period").onchange = openSummary;
byId("workload").onsubmit = (event) => {
  event.preventDefault();
  suggest();
};
