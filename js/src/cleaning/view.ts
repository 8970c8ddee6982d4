import { history } from "../parts/steps/controls";
import { stepList } from "../parts/steps/timeline";
import { h } from "../shared/dom";
import { evidence } from "./evidence";
import type { CleaningHost } from "./protocol";
import { storyList } from "./stories";
import { story } from "./story";
import { header, progress } from "./tally";

/** The whole view, which a selection's widget also shows among its galleries. */
export function cleaningView(host: CleaningHost): void {
  const chosen = h("div", { class: "ck-chosen-story" }, ...story(host), evidence(host));
  const body = h(
    "div",
    { class: host.live ? "ck-worklist ck-live" : "ck-worklist" },
    storyList(host),
    chosen,
  );
  const keys = legend();
  host.watch(["_story"], () => {
    body.hidden = host.read("_story") === null;
    keys.hidden = body.hidden || !host.live;
  });
  host.root.append(
    header(host),
    progress(host),
    body,
    keys,
    history(host),
    host.status.notices,
    stepList(host),
  );
}

function legend(): HTMLElement {
  const key = (meaning: string, ...names: string[]) =>
    h("span", {}, ...names.map((name) => h("kbd", {}, name)), ` ${meaning}`);
  return h(
    "p",
    { class: "ck-keys" },
    key("move", "↑", "↓"),
    key("accept", "A"),
    key("reject", "R"),
    key("edit", "E"),
    key("drop the row", "D"),
    key("for a whole story", "Shift"),
    key("accept the sure", "S"),
    key("undo", "←"),
  );
}
