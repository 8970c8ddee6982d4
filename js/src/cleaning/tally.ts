import { copyAsCode } from "../parts/steps/code";
import { once } from "../shared/channel";
import { button, enable, fill, h } from "../shared/dom";
import { count, counted } from "../shared/format";
import type { CleaningHost, File, State } from "./protocol";

export type Counts = Record<State, number>;

export const total = ({ open, accepted, rejected }: Counts) => open + accepted + rejected;

/** What has become of the table, and the ways to take it away. */
export function header(host: CleaningHost): HTMLElement {
  const heading = h("span", { class: "ck-muted ck-clip" });
  host.watch(["_tally"], () => {
    const { size, changed } = host.read("_tally");
    heading.textContent = heading.title = `${changed || "Nothing changed yet"} · ${size}`;
  });
  const code = host.live ? copyAsCode(host) : undefined;
  const files = host.live ? host.read("_tally").files.map((name) => saveButton(host, name)) : [];
  const bar = h("div", { class: "ck-header" }, host.status.over(heading), ...files, code?.button);
  return h("div", { class: "ck-cleaning-header" }, bar, code?.drawer);
}

function saveButton(host: CleaningHost, name: File): HTMLElement {
  const [file, inPython] =
    name === "table" ? ["cleaned.csv", "cleaning.table"] : ["changes.csv", "cleaning.changes"];
  const save = async () => {
    const text = await host.python.send("file", { name }, once);
    if (text === undefined) return;
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    h("a", { href, download: file }).click();
    URL.revokeObjectURL(href);
  };
  const title = `Download ${file}. In Python it is widget.${inPython}.`;
  return button(`Save ${name}`, save, { class: "ck-button ck-quiet", title });
}

/** How far the work has come, and the one button that does most of it. */
export function progress(host: CleaningHost): HTMLElement {
  const figures = h("div", { class: "ck-progress-figures" });
  const acceptSure = () => host.python.send("accept_sure", {}, once);
  const accept = button(null, acceptSure, { class: "ck-button ck-primary", title: "S" });
  const done = h("p", {}, "The clean copy is ", h("code", {}, "widget.cleaning.table"));
  host.onKeys({ s: acceptSure });
  host.watch(["_tally"], () => {
    const { counts, sure } = host.read("_tally");
    const all = total(counts);
    accept.textContent = sure ? `Accept all ${count(sure)} that are sure` : "No sure fix is open";
    accept.hidden = !host.live || counts.open === 0;
    done.hidden = !host.live || counts.open > 0 || all === 0;
    enable(accept, sure > 0);
    const shares = { ...counts, sure, open: counts.open - sure };
    const legend = [
      ["accepted", "accepted"],
      ["rejected", "rejected"],
      ["sure", "sure"],
      ["open", "to judge"],
    ] as const;
    const present = legend.filter(([state]) => shares[state] > 0);
    fill(
      figures,
      h("h3", {}, headline(counts)),
      ...present.map(([state, words]) =>
        h(
          "span",
          { "data-state": state },
          h("i", { class: "ck-state-dot" }),
          `${count(shares[state])} ${words}`,
        ),
      ),
      all === 0 && h("span", {}, "No cell or row stands out from the rest."),
      all > 0 && bar(present.map(([state]) => [state, shares[state]])),
    );
  });
  return h("div", { class: "ck-progress" }, figures, accept, done);
}

function headline(counts: Counts): string {
  const all = counted(total(counts), "finding");
  if (total(counts) === 0) return "Nothing to clean";
  if (counts.open === 0) return `${all}, all settled`;
  return counts.open === total(counts) ? all : `${count(counts.open)} open of ${all}`;
}

function bar(shares: [state: string, size: number][]): HTMLElement {
  const parts = shares.map(([state, size]) =>
    h("i", { "data-state": state, style: `flex-grow: ${size}` }),
  );
  return h("div", { class: "ck-progress-bar" }, ...parts);
}
