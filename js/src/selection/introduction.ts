import { choose } from "../parts/choosing";
import { button, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import type { Mention, Role, SelectionHost } from "./protocol";
import { symbol } from "./symbols";

/** Asks the galleries to turn to Findings. */
export const SEEK_MISTAKES = "ck-seek-mistakes";

const MEDIAN = / (high|low|early|late|long|short) \(/;

/** A few sentences for a stranger to the data. They begin with the first prototype. */
export function introduction(host: SelectionHost): HTMLElement {
  const [reading, groups] = [h("p"), h("div", { class: "ck-mentions" })];
  const seek = button(
    "Look for mistakes",
    () => host.root.dispatchEvent(new Event(SEEK_MISTAKES)),
    {
      class: "ck-button ck-small",
      title: "Open Findings: typos, odd values, doubtful labels and twins",
    },
  );
  const element = h(
    "section",
    { class: "ck-introduction", "aria-label": "In brief" },
    h("div", { class: "ck-reading" }, reading, host.live && seek),
    groups,
  );

  const line = (role: Role, { row, number, size, text }: Mention) => {
    const words = h("span", {}, h("b", {}, size), `: ${text}.`);
    const sign = symbol(role, number);
    if (!host.live) return h("li", {}, h("span", { class: "ck-mention" }, sign, words));
    const control = button(sign, () => choose(host, { row }), {
      class: "ck-mention",
      "data-key": `${role} ${number}`,
    });
    control.append(words);
    return h("li", {}, control);
  };
  const list = (role: Role, title: string, mentions: Mention[]) =>
    mentions.length > 0 &&
    h(
      "div",
      {},
      h(
        "p",
        { class: "ck-muted" },
        title,
        mentions.some(({ text }) => MEDIAN.test(text)) && ", with medians",
      ),
      h("ul", {}, ...mentions.map((each) => line(role, each))),
    );

  host.watch(["_introduction", "_prototypes", "_criticisms"], () => {
    const said = host.read("_introduction");
    element.hidden = said === null;
    if (!said) return;
    // It never shrinks, so that the controls below stay under the pointer as steps are undone.
    groups.style.minHeight = `${groups.offsetHeight}px`;
    reading.textContent = said.reading;
    const all = host.read("_prototypes").paging.count;
    const far = host.read("_criticisms").tiles.filter(({ rows }) => rows !== null).length;
    const largest =
      all > said.largest.length ? `The largest of ${count(all)} groups` : "The groups";
    const first = far > said.rare.length ? `: the first ${said.rare.length} of ${count(far)}` : "";
    fill(
      groups,
      list("prototype", largest, said.largest),
      list("criticism", `Rare kinds, farthest from every group${first}`, said.rare),
    );
  });
  return element;
}
