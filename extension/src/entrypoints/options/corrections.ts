import { allCorrections, asCsv, dropCorrection, dropCorrections } from "@/corrections";
import { button, element, find } from "@/ui/dom";
import { adjectives, counted } from "@/ui/words";

const download = find("#export", HTMLButtonElement);
const forget = find("#forget", HTMLButtonElement);

async function draw() {
  const corrections = await allCorrections();
  const none = !corrections.length;
  find("#kept", HTMLElement).textContent = none
    ? "None. Press “This was wrong” beside a passage to keep one."
    : `${counted(corrections.length, "passage")}, kept on this device and sent nowhere.`;
  download.disabled = forget.disabled = find("#list", HTMLElement).hidden = none;
  find("#corrections", HTMLElement).replaceChildren(
    ...corrections.map(({ text, answer, site }) => {
      const said = `${answer === "harmless" ? answer : adjectives([answer])}, on ${site}`;
      return element(
        "li",
        {},
        element("span", {}, `${text} `, element("small", {}, said)),
        button("Delete", () => void dropCorrection(text).then(draw)),
      );
    }),
  );
}

download.addEventListener("click", () => {
  void allCorrections().then((corrections) => {
    const href = URL.createObjectURL(new Blob([asCsv(corrections)], { type: "text/csv" }));
    element("a", { href, download: "biasly-corrections.csv" }).click();
    URL.revokeObjectURL(href);
  });
});
forget.addEventListener("click", () => {
  if (confirm("Delete all your corrections?")) void dropCorrections().then(draw);
});
document.addEventListener("visibilitychange", () => void draw());
void draw();
