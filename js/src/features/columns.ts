import { glyph } from "../parts/glyphs";
import { latest } from "../shared/channel";
import { button, fill, h } from "../shared/dom";
import type { Column, FeatureHost } from "./protocol";

const CORRELATION =
  "The gain on a scale from 0 to 1, given the columns before it. Near 0, its rough 95% interval.";

const AT_LEAST = "At least this: so few rows cannot show more.";

/** Gains are alike to a few thousandths of a nat, and line up best with fixed decimals. */
export function nats(value: number | null, atLeast = false): string {
  if (atLeast) return `≥\u202f${value?.toFixed(2)}`;
  return value === null
    ? "–"
    : value
        .toFixed(3)
        .replace(/^-(?=0\.000)/, "")
        .replace("-", "−");
}

/** The columns not chosen, best first: what each tells alone, and what it would add now. */
export function otherColumns(host: FeatureHost): HTMLElement {
  const body = h("tbody");
  const key = h("span", { class: "ck-aside" }, h("i", { class: "ck-chance" }), "chance");
  const element = table("Columns to choose from", body, "Column", "Tells alone", [
    "Would add",
    key,
  ]);
  host.watch(["_columns"], () => {
    const { chosen, eligible, excluded } = host.read("_columns");
    const all = [...chosen, ...eligible, ...excluded];
    // A row's two bars are read against each other, so they share one scale.
    const most = Math.max(...all.flatMap((each) => [each.alone, each.gain ?? 0, each.chance ?? 0]));
    const other = (column: Column, remark: string, gain?: HTMLElement) =>
      row(host, column, remark, bar(column.alone, column.aloneAtLeast, most), gain);
    element.style.setProperty("--ck-rows", String(all.length));
    fill(
      body,
      ...eligible.map((each) =>
        other(each, each.remark, bar(each.gain, each.gainAtLeast, most, each.chance)),
      ),
      ...excluded.map((each) => other(each, "excluded")),
    );
  });
  return element;
}

export function chosenColumns(host: FeatureHost): HTMLElement {
  const body = h("tbody");
  const element = table("Chosen columns", body, "Chosen", "Alone", ["Added"]);
  const empty = h("tr", {}, h("td", { colspan: 4, class: "ck-muted" }, "None yet."));
  const showNewest = () => element.scrollTo({ top: element.scrollHeight });
  // Until it is laid out, the list has no end to scroll to.
  const resizing = new ResizeObserver(showNewest);
  resizing.observe(element);
  host.signal.addEventListener("abort", () => resizing.disconnect());
  let listed = 0;
  host.watch(["_columns"], () => {
    const rows = host.read("_columns").chosen.map((column, index) => {
      const line = row(
        host,
        column,
        column.remark,
        nats(column.alone, column.aloneAtLeast),
        nats(column.gain, column.gainAtLeast),
      );
      line.firstElementChild?.firstElementChild?.prepend(glyph("circle", index + 1));
      return line;
    });
    fill(body, ...(rows.length > 0 ? rows : [empty]));
    if (rows.length !== listed) showNewest();
    listed = rows.length;
  });
  return element;
}

function table(label: string, body: Node, name: string, alone: string, gain: (Node | string)[]) {
  const titles = [[name], [alone], gain].map((parts) => h("th", { scope: "col" }, ...parts));
  titles.push(h("th", { scope: "col", title: CORRELATION }, "Correlation"));
  const content = h("table", {}, h("thead", {}, h("tr", {}, ...titles)), body);
  return h(
    "div",
    { class: "ck-columns", role: "group", "aria-label": label, tabindex: 0 },
    content,
  );
}

/** A click anywhere in a row opens its estimate. The name is a button, for the keyboard's sake. */
function row(
  host: FeatureHost,
  column: Column,
  remark: string,
  ...cells: [alone: Node | string, gain?: Node | string]
): HTMLElement {
  const { place, name } = column;
  const open = host.read("_columns").open === place;
  const attributes = { class: "ck-clip", title: name, "data-key": `column-${place}` };
  const title = host.live
    ? button(name, () => {}, { ...attributes, "aria-expanded": String(open) })
    : h("span", attributes, name);
  const aside = h("span", { class: "ck-aside ck-clip", title: remark }, remark);
  const element = h(
    "tr",
    { class: open && "ck-open" },
    h("th", { scope: "row" }, h("div", {}, title, aside)),
    h("td", {}, cells[0]),
    h("td", {}, cells[1]),
    correlation(column),
  );
  element.addEventListener("click", () => host.python.send("open", { place }, latest));
  return element;
}

/** Near 0 a correlation magnifies noise, so there its interval, or a word, takes its place. */
function correlation(column: Column): HTMLElement {
  const [size, interval, byChance] = column.correlation ?? [];
  const value = size?.toFixed(2);
  if (byChance) {
    return h("td", { class: "ck-muted", title: `${value}, which chance could give` }, "chance");
  }
  if (!interval) return h("td", {}, value);
  const [low, high] = interval.map((end) => (end > 0 ? end.toFixed(2) : "0"));
  const title = `${value}, with a rough 95% interval from ${low} to ${high}`;
  return h("td", { class: "ck-muted", title }, `${low}–${high}`);
}

function bar(
  value: number | null,
  atLeast: boolean,
  most: number,
  chance: number | null = null,
): HTMLElement {
  const share = (part: number) => `${most > 0 ? (100 * Math.max(part, 0)) / most : 0}%`;
  const weak = value !== null && chance !== null && value <= chance;
  const track = h(
    "span",
    { class: "ck-gain-track", "aria-hidden": "true" },
    h("i", {
      class: weak ? "ck-gain-fill ck-weak" : "ck-gain-fill",
      style: `width: ${share(value ?? 0)}`,
    }),
    chance !== null &&
      h("i", {
        class: "ck-chance",
        style: `left: ${share(chance)}`,
        title: `Chance: ${nats(chance)}`,
      }),
  );
  return h(
    "span",
    { class: "ck-gain" },
    h("span", { title: atLeast && AT_LEAST }, nats(value, atLeast)),
    track,
  );
}
