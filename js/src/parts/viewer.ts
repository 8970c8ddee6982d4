import { button, h } from "../shared/dom";
import { caption, cardPreview, preview } from "./previews";
import type { Card, MapHost } from "./protocol";

/** A card's preview, which a click opens at a readable size. */
export function openable(host: MapHost, card: Card): HTMLElement {
  return button(cardPreview(card), () => enlarge(host, card), {
    class: "ck-openable",
    title: "Open at full size",
    "aria-label": `Open row ${card.name}`,
    "data-key": `open ${card.row}`,
  });
}

/** A saved page has no more of a sample than its card, and shows that. */
export async function enlarge(host: MapHost, card: Card): Promise<void> {
  const large = (await host.python.fetch("enlarge", { row: card.row })) ?? card.preview;
  if (host.root.querySelector("dialog")) return; // a double click
  const dialog = h("dialog", { class: "ck-viewer", "aria-label": `Row ${card.name}` });
  const close = button("Close", () => dialog.close(), { class: "ck-button ck-push" });
  dialog.append(
    h("div", { class: "ck-row ck-heading" }, caption(card), close),
    h("div", { class: "ck-viewed", tabindex: 0 }, preview(large, `Row ${card.name}`)),
  );
  // Its keys are no steps, and no commands of the notebook's.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.addEventListener("click", ({ target, detail }) => {
    if (target === dialog && detail === 1) dialog.close(); // the backdrop
  });
  dialog.addEventListener("close", () => dialog.remove());
  host.root.append(dialog);
  dialog.showModal();
}
