import { pageButtons } from "../parts/paging";
import { latest } from "../shared/channel";
import { fill, h } from "../shared/dom";
import { count, counted } from "../shared/format";
import type { CleaningHost, Scope, StoryLine } from "./protocol";
import { repair, reveal } from "./repairs";
import { type Counts, total } from "./tally";

/** Key presses that wait are merged, so that a held key builds up no backlog. */
export const move = (host: CleaningHost, scope: Scope, by: number) => () =>
  host.python.send(`move_${scope}`, { by }, (waiting, next) => ({ by: waiting.by + next.by }));

/** One line for each cause in each column. */
export function storyList(host: CleaningHost): HTMLElement {
  const bar = h("div", { class: "ck-row ck-pane-bar" });
  const list = h("div", {
    class: "ck-stories",
    role: "list",
    "aria-label": "Stories",
    tabindex: 0,
  });
  const choose = (story: number) => host.python.send("choose_story", { story }, latest);
  const [up, down] = [move(host, "story", -1), move(host, "story", 1)];
  host.onKeys({ ArrowUp: up, ArrowDown: down }, list);
  host.onKeys({ "Shift+ArrowUp": up, "Shift+ArrowDown": down });

  let revealed: number | null = null;
  host.watch(["_stories"], () => {
    const { paging, lines, chosen } = host.read("_stories");
    const turn = host.live && ((page: number) => void choose(page * paging.size));
    const title = paging.count === 1 ? "1 story" : `${count(paging.count)} stories`;
    fill(bar, h("h4", { class: "ck-heading ck-grow" }, title), ...pageButtons(paging, turn));
    fill(list, ...lines.map((each) => line(each, each.number === chosen, choose)));
    if (chosen !== revealed) reveal(list, list.querySelector("[aria-current]"));
    revealed = chosen;
  });
  return h("div", { class: "ck-story-pane" }, bar, list);
}

function line(story: StoryLine, chosen: boolean, choose: (story: number) => void): HTMLElement {
  const { number, column, cause, example, counts } = story;
  const element = h(
    "div",
    { role: "listitem", "aria-current": chosen && "true", "data-settled": counts.open === 0 },
    h(
      "span",
      { class: "ck-clip", title: `${column}: ${cause}` },
      h("b", {}, column),
      h("span", { class: "ck-aside" }, cause.toLowerCase()),
    ),
    badge(counts),
    h("span", { class: "ck-example" }, ...repair(example)),
  );
  element.addEventListener("click", () => choose(number));
  return element;
}

/** How many findings are open or, once none is, how the story ended. */
function badge(counts: Counts): HTMLElement {
  const { open, accepted, rejected } = counts;
  const title = `${counted(total(counts), "finding")}: ${open} open, ${accepted} accepted, ${rejected} rejected`;
  const state = open > 0 ? "open" : accepted > 0 ? "accepted" : "rejected";
  const text = { open: count(open), accepted: "✓", rejected: "✕" }[state];
  return h("span", { class: "ck-count", "data-state": state, title }, text);
}
