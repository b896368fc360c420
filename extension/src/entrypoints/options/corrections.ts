import Papa from "papaparse";
import { allCorrections, deleteCorrection, clearCorrections } from "@/corrections";
import { announceCorrections, watchCorrections } from "@/settings";
import { button, element, find } from "@/ui/dom";
import { adjectives, pluralise } from "@/ui/strings";

const download = find("#export", HTMLButtonElement);
const deleteAll = find("#delete-all", HTMLButtonElement);

async function render() {
  const corrections = await allCorrections();
  const none = !corrections.length;
  find("#count", HTMLElement).textContent = none
    ? "None. Press “This was wrong” beside a passage to keep one."
    : `${pluralise(corrections.length, "passage")}, kept on this device and sent nowhere.`;
  download.disabled = deleteAll.disabled = find("#list", HTMLElement).hidden = none;
  find("#corrections", HTMLElement).replaceChildren(
    ...corrections.map(({ text, answer, site }) => {
      const caption = `${adjectives([answer])}, on ${site}`;
      return element(
        "li",
        {},
        element("span", {}, element("bdi", {}, text), " ", element("small", {}, caption)),
        button("Delete", () => void deleteCorrection(text).then(announceCorrections)),
      );
    }),
  );
}

async function exportCsv() {
  const fields = ["text", "correction", "flagged_as", "site", "model", "time"];
  const data = (await allCorrections()).map((row) => ({
    ...row,
    correction: row.answer,
    flagged_as: row.flaggedAs.join(" "),
  }));
  // The library's own pattern misses a formula that runs over several lines.
  const csv = Papa.unparse({ fields, data }, { escapeFormulae: /^[=+\-@\t\r]/ });
  // Excel misreads UTF-8 that has no byte order mark.
  const file = new Blob([Papa.BYTE_ORDER_MARK, csv, "\r\n"], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: "biasly-corrections.csv" }).click();
  URL.revokeObjectURL(href);
}

download.addEventListener("click", () => void exportCsv());
deleteAll.addEventListener("click", () => {
  if (confirm("Delete all your corrections?")) void clearCorrections().then(announceCorrections);
});
watchCorrections(() => void render());
void render();
