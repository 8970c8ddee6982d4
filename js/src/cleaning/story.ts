import { pageButtons } from "../parts/paging";
import { latest, once } from "../shared/channel";
import { button, fill, h } from "../shared/dom";
import { count } from "../shared/format";
import { Editor } from "./editor";
import type { CleaningHost, FindingLine, Scope, Story } from "./protocol";
import { repair, reveal } from "./repairs";
import { move } from "./stories";
import { total } from "./tally";

type Verdict = "accepted" | "rejected";

/** The chosen story: its sentence, what can be done with all of it, and each of its findings. */
export function story(host: CleaningHost): HTMLElement[] {
  const sentence = h("h4", { class: "ck-story-text" });
  const actions = h("div", { class: "ck-row ck-story-actions" });
  const list = h("div", { class: "ck-cells", role: "list", "aria-label": "Cells", tabindex: 0 });
  const editor = new Editor(host, actions, list);
  const choose = (finding: number) => host.python.send("choose", { finding }, latest);
  const press = (verdict: Verdict, scope: Scope) => () =>
    host.python.send("decide", { verdict, scope });
  host.onKeys({
    ArrowUp: move(host, "finding", -1),
    ArrowDown: move(host, "finding", 1),
    a: press("accepted", "finding"),
    r: press("rejected", "finding"),
    e: () => editor.open("finding"),
    d: () => host.python.send("drop", {}),
    "Shift+a": press("accepted", "story"),
    "Shift+r": press("rejected", "story"),
    "Shift+e": () => editor.open("story"),
  });

  function storyButtons({ counts, draft }: Story): HTMLElement[] {
    const all = total(counts);
    const size = counts.open || all;
    const some = all === 1 ? "" : size === all ? ` all ${count(all)}` : ` the ${count(size)} open`;
    const decide = (label: string, verdict: Verdict, title: string) =>
      button(label + some, () => host.python.send("decide", { verdict, scope: "story" }, once), {
        "data-key": `${verdict} story`,
        "aria-disabled": String(counts[verdict] === all),
        title,
      });
    const edit = button(`Edit${some}`, () => editor.open("story"), {
      "data-key": "edit story",
      "aria-disabled": String(draft === null),
      title: "Shift+E",
    });
    return [decide("Accept", "accepted", "Shift+A"), decide("Reject", "rejected", "Shift+R"), edit];
  }

  /** Tab passes them by, since each has a key. */
  function cellButtons({ number, state, repair }: FindingLine): HTMLElement {
    const small = (label: string, act: () => void, enabled: boolean) =>
      button(label, act, {
        class: "ck-button ck-small",
        tabindex: -1,
        "aria-disabled": String(!enabled),
        title: label[0],
      });
    const decide = (verdict: Verdict) => () =>
      host.python.send("decide", { verdict, scope: "finding", finding: number }, once);
    const edit = () => {
      choose(number);
      editor.open("finding");
    };
    return h(
      "span",
      { class: "ck-joined" },
      small("Accept", decide("accepted"), state !== "accepted"),
      small("Reject", decide("rejected"), state !== "rejected"),
      small("Edit", edit, !repair.drops),
    );
  }

  function line(finding: FindingLine, chosen: boolean): HTMLElement {
    const { number, name, state } = finding;
    const element = h(
      "div",
      { role: "listitem", "aria-current": chosen && "true", "data-state": state },
      h("span", { class: "ck-muted ck-clip", title: `Row ${name}` }, name),
      ...repair(finding.repair),
      standing(finding),
      host.live ? cellButtons(finding) : h("span"),
    );
    element.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) choose(number);
    });
    return element;
  }

  let revealed: number | undefined;
  host.watch(["_story"], () => {
    const shown = host.read("_story");
    if (!shown) return;
    const { text, paging, lines, chosen } = shown;
    const first = (lines[0]?.number ?? 0) - paging.page * paging.size;
    const turn = host.live && ((page: number) => void choose(first + page * paging.size));
    const pager = h("span", { class: "ck-row ck-push" }, ...pageButtons(paging, turn));
    sentence.textContent = sentence.title = text;
    fill(actions, ...(host.live ? storyButtons(shown) : []), pager);
    fill(list, ...lines.map((each) => line(each, each.number === chosen)));
    if (chosen !== revealed) reveal(list, list.querySelector("[aria-current]"));
    revealed = chosen;
  });
  return [sentence, actions, editor.element, list];
}

function standing({ state, sure, remark }: FindingLine): HTMLElement {
  const sign = { open: "", accepted: "✓ ", rejected: "✕ " }[state];
  const text = state === "open" ? sure && "sure" : sign + (remark || state);
  return h("span", { class: "ck-standing", "data-state": state === "open" ? "sure" : state }, text);
}
