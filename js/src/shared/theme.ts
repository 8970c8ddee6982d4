export type ThemeName = "light" | "dark";

type Colour =
  | "paper"
  | "panel"
  | "line"
  | "dot"
  | "muted"
  | "ink"
  | "accent"
  | "blue"
  | "orange"
  | "green"
  | "purple"
  | "warning"
  | "danger";

/** Defined in critickit/charts/theme.py. */
export type Palette = Record<Colour, string> &
  Record<"diverging" | "sequential" | "classes", string[]>;

/** Follows the background that the widget stands on, whichever host draws it. */
export class Theme extends EventTarget {
  name: ThemeName = "light";

  constructor(
    private readonly root: HTMLElement,
    private readonly palettes: Record<ThemeName, Palette>,
    signal: AbortSignal,
  ) {
    super();
    this.apply();
    const check = () => this.check();
    // Hosts switch theme by an attribute. A resize tells that the view has joined the page.
    const switched = new MutationObserver(check);
    const attached = new ResizeObserver(check);
    switched.observe(document.documentElement, { attributes: true });
    switched.observe(document.body, { attributes: true });
    attached.observe(root);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", check, { signal });
    signal.addEventListener("abort", () => {
      switched.disconnect();
      attached.disconnect();
    });
  }

  get palette(): Palette {
    return this.palettes[this.name];
  }

  private check(): void {
    const name = themeBehind(this.root);
    if (!this.root.isConnected || name === this.name) return;
    this.name = name;
    this.apply();
    this.dispatchEvent(new Event("change"));
  }

  private apply(): void {
    this.root.dataset.theme = this.name;
    this.root.style.colorScheme = this.name;
    for (const [name, colour] of Object.entries(this.palette)) {
      if (typeof colour === "string") this.root.style.setProperty(`--ck-${name}`, colour);
    }
  }
}

/** Any CSS colour as red, green, blue and alpha bytes. */
export function rgba(colour: string): Uint8ClampedArray {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!pixel) throw new Error("This browser has no 2-D canvas.");
  pixel.fillStyle = colour;
  pixel.fillRect(0, 0, 1, 1);
  return pixel.getImageData(0, 0, 1, 1).data;
}

function themeBehind(element: Element): ThemeName {
  const parent = element.parentElement ?? (element.getRootNode() as ShadowRoot).host;
  if (!parent) return "light";
  const [red = 0, green = 0, blue = 0, alpha = 0] = rgba(getComputedStyle(parent).backgroundColor);
  if (alpha < 128) return themeBehind(parent);
  return 0.299 * red + 0.587 * green + 0.114 * blue < 128 ? "dark" : "light";
}
