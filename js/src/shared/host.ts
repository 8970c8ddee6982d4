import { Channel, type Protocol } from "./channel";
import { h } from "./dom";
import { keepFromHost, shortcut } from "./keys";
import { listen, type Model, type Replay } from "./model";
import { savedModel } from "./saved";
import { State } from "./state";
import { Status } from "./status";
import { type Palette, Theme, type ThemeName } from "./theme";

/** What `Screen` in critickit/widgets/packets.py adds to every widget's packets. */
interface Lasting {
  doubts: { text: string; rows: number }[];
  notes: string[];
}

/** One view's link to the page and to Python. `Packets` lists what it reads. */
export class Host<Packets, Requests extends Protocol<Requests>> {
  readonly root: HTMLElement;
  readonly status: Status;
  readonly theme: Theme;
  readonly python: Channel<Requests>;
  /** False on a saved page, where controls that need Python are left out. */
  readonly live: boolean;
  /** Present on a page that was saved with every step. */
  readonly replay?: Replay;
  private readonly state: State;

  constructor(
    readonly model: Model,
    name: string,
    /** Aborted when the view is removed. */
    readonly signal: AbortSignal,
  ) {
    this.root = h("div", {
      class: "ck-root",
      role: "group",
      "aria-label": name,
      tabindex: 0,
      "data-busy": "false",
    });
    this.live = model.send !== undefined;
    this.replay = model.replay;
    this.status = new Status(this.root);
    this.theme = new Theme(this.root, model.get("_palettes") as Record<ThemeName, Palette>, signal);
    const python = new Channel<Requests>(model, this.status, this.root, signal);
    this.python = python;
    const common = python as unknown as Channel<object>;
    this.state = new State(model, () => python.resend(), signal);
    python.addEventListener("reply", (event) => this.state.expect((event as CustomEvent).detail));
    this.follow(["_notices"], () => {
      const { doubts, notes } = this.state.read("_notices") as Lasting;
      const warnings = doubts.map(({ text, rows }) =>
        this.live && rows > 0 ? { text, show: () => common.send("show_rows", { text }) } : { text },
      );
      this.status.lasting.show(warnings, notes);
    });
    this.root.addEventListener("keydown", keepFromHost);
  }

  read<Name extends keyof Packets & string>(name: Name): Packets[Name] {
    return this.state.read(name) as Packets[Name];
  }

  /** Draws now, and once after each change to any of these packets or, if listed, the theme. */
  watch(names: ((keyof Packets & string) | "theme")[], draw: () => void): void {
    this.follow(names, draw);
  }

  /**
   * Ties a menu or a field to Python. `change` sends the user's choice, and `show` puts Python's
   * value back: never while the user types or Python works, and always if it does not answer.
   */
  bind(
    control: HTMLElement,
    names: (keyof Packets & string)[],
    show: () => void,
    change: () => Promise<unknown> | undefined,
  ): void {
    let unanswered = 0;
    let editing = false;
    const showAtRest = () => {
      if (!editing && (unanswered === 0 || this.python.silent)) show();
    };
    control.addEventListener("input", () => (editing = true));
    control.addEventListener("blur", () => {
      editing = false;
      showAtRest();
    });
    control.addEventListener("change", async () => {
      editing = false;
      unanswered++;
      const answer = change();
      showAtRest();
      await answer;
      unanswered--;
      showAtRest();
    });
    this.python.addEventListener("silence", showAtRest);
    this.follow(names, showAtRest);
  }

  /** Shortcuts such as "ArrowLeft" or "Ctrl+Shift+z". Fields and menus keep their own keys. */
  onKeys(actions: Record<string, () => void>, within: HTMLElement = this.root): void {
    within.addEventListener("keydown", (event) => {
      const target = event.target as HTMLElement;
      const name = shortcut(event);
      const typing = target.matches("textarea, input:not([type=range])");
      if (typing || (target.matches("input, select") && !name.startsWith("Ctrl+"))) return;
      const action = actions[name];
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    });
  }

  private follow(names: string[], draw: () => void): void {
    let due = false;
    const schedule = () => {
      if (due) return;
      due = true;
      queueMicrotask(() => {
        due = false;
        if (!this.signal.aborted && this.state.whole) draw();
      });
    };
    for (const name of names) {
      if (name === "theme") this.theme.addEventListener("change", schedule);
      else listen(this.model, `change:${name}`, schedule, this.signal);
    }
    this.state.addEventListener("mended", schedule);
    draw();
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
    if (host.live && !host.root.contains(host.status.line)) host.root.append(host.status.line);
    return () => {
      view.abort();
      host.root.remove();
    };
  };
  const showSaved = (el: HTMLElement, state: Uint8Array) =>
    render({ model: savedModel(state), el });
  return { render, showSaved };
}
