import { once } from "../shared/channel";
import { button, fill, h } from "../shared/dom";
import { figure } from "./figures";
import { setKOnClick } from "./gestures";
import { low, plot } from "./plot";
import type { KSGHost } from "./protocol";

/** The estimate against k. Its error bars and its band of chance come on request. */
export function effectOfK(host: KSGHost): HTMLElement {
  const chart = plot(host, "curve", {
    label: "The estimate against k",
    height: low,
    connect: host.live ? (view) => setKOnClick(host, view) : undefined,
  });
  const note = h("span", { class: "ck-muted" });
  note.title =
    "Bars are one standard error, which leaves out bias. The band holds 95% of what chance alone gives.";
  const element = figure("curve", "Effect of k", chart.element, note);
  const complete = () => host.python.send("complete_curve", {}, once);
  const offer = (label: string) =>
    host.live && button(label, complete, { class: "ck-button ck-small" });
  host.watch(["_effect"], () => {
    const effect = host.read("_effect");
    element.hidden = !effect || (!host.live && effect.state === "absent");
    if (!effect) return;
    chart.feed([effect.content]);
    const notes = {
      absent: offer("Compute"),
      bare: offer("Error bars"),
      growing: host.live && "working…",
      complete: "band: chance",
    };
    fill(note, notes[effect.state]);
  });
  return element;
}
