import embed, { type Result, type VisualizationSpec } from "vega-embed";
import { h } from "./dom";
import type { Theme, ThemeName } from "./theme";

/** An Altair chart's spec in each theme, with named datasets left to be filled. */
export type Specs = Record<ThemeName, VisualizationSpec>;
export type View = Result["view"];

export interface Content {
  data?: Record<string, object[]>;
  signals?: Record<string, unknown>;
}

interface Options {
  /** What the chart shows, for screen readers. */
  label: string;
  /** Signals that fit the chart to its element; by default, `width` alone. */
  fit?: (width: number) => Record<string, unknown>;
  /** Adds listeners to each new view. */
  connect?: (view: View) => void;
  renderer?: "svg" | "canvas";
}

/** A Vega view that is embedded once for each spec and theme, and then fed data and signals. */
export class Chart {
  readonly element: HTMLElement;
  private specs?: Specs;
  private embedded?: { spec: VisualizationSpec; result: Result };
  private readonly content: Required<Content> = { data: {}, signals: {} };
  private pushed: Content["data"] = {};
  private drawing = Promise.resolve();
  private due = false;
  private width = 0;

  constructor(
    private readonly host: { theme: Theme; signal: AbortSignal; live: boolean },
    private readonly options: Options,
  ) {
    this.element = h("div", { class: "ck-chart", role: "img", "aria-label": options.label });
    const resized = new ResizeObserver(() => {
      // Kept from here, since asking in the middle of a drawing would force a layout.
      if (this.width === this.element.clientWidth) return;
      this.width = this.element.clientWidth;
      this.schedule();
    });
    resized.observe(this.element);
    host.theme.addEventListener("change", () => this.schedule());
    host.signal.addEventListener("abort", () => {
      resized.disconnect();
      this.drawing.then(() => this.embedded?.result.finalize());
    });
  }

  /** Datasets and signals that are not named keep their values. */
  show(specs: Specs, { data, signals }: Content): void {
    if (this.specs !== specs) Object.assign(this.content, { data: {}, signals: {} });
    this.specs = specs;
    Object.assign(this.content.data, data);
    Object.assign(this.content.signals, signals);
    this.schedule();
  }

  private schedule(): void {
    if (this.due) return;
    this.due = true;
    this.element.dataset.drawn = "false";
    this.drawing = this.drawing.then(() => this.draw()).catch(console.error);
  }

  private async draw(): Promise<void> {
    this.due = false;
    const spec = this.specs?.[this.host.theme.name];
    const width = this.width;
    if (!spec || width === 0 || this.host.signal.aborted) return;
    const view = this.embedded?.spec === spec ? this.embedded.result.view : await this.embed(spec);

    for (const [name, rows] of Object.entries(this.content.data)) {
      // Copies, since Vega marks each row as its own.
      if (this.pushed?.[name] !== rows) view.data(name, structuredClone(rows));
    }
    this.pushed = { ...this.content.data };
    const signals = { ...this.content.signals, ...(this.options.fit?.(width) ?? { width }) };
    for (const [name, value] of Object.entries(signals)) view.signal(name, value);
    // Resizing redraws every mark, so a chart with fixed margins is spared it.
    const fixed = view.signal("autosize").type === "none";
    await (fixed ? view : view.resize()).runAsync();
    this.element.dataset.drawn = String(!this.due);
  }

  private async embed(spec: VisualizationSpec): Promise<View> {
    this.embedded?.result.finalize();
    const holder = h("div", { "aria-hidden": "true" }); // the label speaks for all the marks
    this.element.replaceChildren(holder);
    const result = await embed(holder, spec, {
      actions: false,
      ast: !this.host.live, // slower, but a saved page may be forbidden to evaluate text
      defaultStyle: false,
      renderer: this.options.renderer ?? "svg",
      tooltip: { theme: this.host.theme.name },
      logLevel: 1, // errors alone: Vega warns of each dataset that is still empty
    });
    this.embedded = { spec, result };
    this.pushed = {};
    this.options.connect?.(result.view);
    return result.view;
  }
}
