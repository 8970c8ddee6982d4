import { Channel, type Protocol } from "./channel";
import { h } from "./dom";
import { listen, type Model, savedModel } from "./model";
import { type Packet, unpack } from "./packet";
import { Status } from "./status";
import { type Palette, Theme, type ThemeName } from "./theme";

/** One view's link to the page and to Python. `Packets` lists the traits that it reads. */
export class Host<Packets, Requests extends Protocol<Requests>> {
  readonly root: HTMLElement;
  readonly status: Status;
  readonly theme: Theme;
  readonly python: Channel<Requests>;
  /** False on a saved page, where controls that need Python are left out. */
  readonly live: boolean;
  private readonly unpacked = new WeakMap<Packet, unknown>();

  constructor(
    private readonly model: Model,
    name: string,
    /** Aborted when the view is removed. */
    readonly signal: AbortSignal,
  ) {
    this.root = h("div", {
      class: "ck-root",
      role: "group",
      "aria-label": name,
      tabindex: 0,
      "data-lm-suppress-shortcuts": "true",
      "data-busy": "false",
    });
    this.live = model.send !== undefined;
    this.status = new Status(this.root);
    this.theme = new Theme(this.root, model.get("_palettes") as Record<ThemeName, Palette>, signal);
    this.python = new Channel(model, this.status, signal);
  }

  read<Name extends keyof Packets & string>(name: Name): Packets[Name] {
    const packet = this.model.get(name) as Packet;
    if (!this.unpacked.has(packet)) this.unpacked.set(packet, unpack(packet));
    return this.unpacked.get(packet) as Packets[Name];
  }

  /** Draws now, and once after each change to any of these traits or, if listed, the theme. */
  watch(names: ((keyof Packets & string) | "theme")[], draw: () => void): void {
    let due = false;
    const schedule = () => {
      if (due) return;
      due = true;
      queueMicrotask(() => {
        due = false;
        if (!this.signal.aborted) draw();
      });
    };
    for (const name of names) {
      if (name === "theme") this.theme.addEventListener("change", schedule);
      else listen(this.model, `change:${name}`, schedule, this.signal);
    }
    draw();
  }

  /** Shortcuts such as "ArrowLeft" or "Ctrl+Shift+z". Fields and menus keep their own keys. */
  onKeys(actions: Record<string, () => void>): void {
    this.root.addEventListener("keydown", (event) => {
      // JupyterLab would take an arrow or Enter as a move between cells.
      event.stopPropagation();
      const control = event.ctrlKey || event.metaKey;
      const target = event.target as HTMLElement;
      const typing = target.matches("textarea, input:not([type=range])");
      if (typing || event.altKey || (target.matches("input, select") && !control)) return;
      const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      const action = actions[`${control ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${key}`];
      if (!action) return;
      event.preventDefault();
      action();
    });
  }
}

/** A bundle's two exports: anywidget's `render`, and the entry point of a saved page. */
export function defineWidget<Packets, Requests extends Protocol<Requests>>(
  name: string,
  build: (host: Host<Packets, Requests>) => void,
) {
  const render = ({ model, el }: { model: Model; el: HTMLElement }) => {
    const view = new AbortController();
    const host = new Host<Packets, Requests>(model, name, view.signal);
    el.append(host.root);
    build(host);
    host.root.append(host.status.toast);
    return () => {
      view.abort();
      host.root.remove();
    };
  };
  const showSaved = (el: HTMLElement, state: string) => render({ model: savedModel(state), el });
  return { render, showSaved };
}
