import { button, h } from "../shared/dom";

/** A row of titles, of which one is current. */
export class Tabs<Title extends string> {
  readonly element: HTMLElement;
  private readonly buttons: Map<Title, HTMLElement>;

  /** `turned` is called with each title that is shown, but for the first. */
  constructor(
    titles: readonly Title[],
    public current: Title,
    private readonly turned: (title: Title) => void,
  ) {
    this.buttons = new Map(
      titles.map((title) => [title, button(title, () => this.show(title), { class: "ck-tab" })]),
    );
    this.element = h("span", { class: "ck-tabs" }, ...this.buttons.values());
    this.press();
  }

  show(title: Title): void {
    this.current = title;
    this.press();
    this.turned(title);
  }

  private press(): void {
    for (const [title, each] of this.buttons) each.ariaPressed = String(title === this.current);
  }
}
