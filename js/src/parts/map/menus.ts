import { latest } from "../../shared/channel";
import { field, fill, h, setChoices } from "../../shared/dom";
import type { MapHost } from "../protocol";

const COLUMN = "column:";
const ANOTHER = "another:";

/** The widget's own colourings, and then the data's columns. */
export function colourMenu(host: MapHost): HTMLElement {
  if (!host.live) {
    const { chosen, own } = host.read("_colour_menu");
    const title = new Map(own).get(chosen) ?? chosen.slice(COLUMN.length);
    return h("span", { class: "ck-muted ck-clip" }, `Coloured by ${title}`);
  }
  const menu = h("select", { class: "ck-input ck-colour-menu", "aria-label": "Colour by" });
  const typed = h("input", { class: "ck-input", "aria-label": "Column", placeholder: "its name" });
  const option = (value: string, label: string) => h("option", { value }, label);

  function show(): void {
    const { chosen, own, columns, more } = host.read("_colour_menu");
    fill(
      menu,
      ...own.map(([name, title]) => option(name, title)),
      columns.length > 0 &&
        h(
          "optgroup",
          { label: "Columns" },
          ...columns.map((name) => option(COLUMN + name, name)),
          more && option(ANOTHER, "another column…"),
        ),
    );
    menu.value = chosen;
    typed.hidden = true;
  }
  async function askForName(): Promise<string> {
    typed.value = "";
    typed.hidden = false;
    typed.focus();
    await new Promise((done) => {
      typed.onblur = typed.onchange = done;
    });
    return typed.value;
  }
  host.bind(menu, ["_colour_menu"], show, async () => {
    const { value } = menu;
    const column = value.startsWith(COLUMN) ? value.slice(COLUMN.length) : undefined;
    const name = value === ANOTHER ? await askForName() : column;
    if (name === undefined) return host.python.send("colour", { name: value });
    return value === ANOTHER && !name ? undefined : host.python.send("colour_by_column", { name });
  });
  return field("Colour by", menu, typed);
}

/** The projections: the plugins, and whatever the user passed in. */
export function mapMenu(host: MapHost): HTMLElement {
  const menu = h("select", { class: "ck-input ck-map-menu", "aria-label": "Map" });
  const show = () => {
    const { chosen, names } = host.read("_map_menu");
    setChoices(
      menu,
      names.map((name) => [name, name]),
      chosen,
    );
  };
  const change = () => host.python.send("projection", { name: menu.value }, latest);
  host.bind(menu, ["_map_menu"], show, change);
  return field("Map", menu);
}
