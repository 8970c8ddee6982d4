import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

/** Each widget's folder, with the others whose views it draws. */
const WIDGETS = {
  cleaning: [],
  comparison: [],
  features: ["ksg"],
  ksg: [],
  selection: ["cleaning"],
};

function sources(folder, ending) {
  return readdirSync(`src/${folder}`, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(`src/${folder}/${name}`, "utf8"))
    .join("\n");
}

const classesIn = (text) => text.match(/(?<!-)ck-[\w-]+/g) ?? [];

test("no widget's styles reach another widget, although a notebook shares them all", () => {
  const leaks = Object.keys(WIDGETS).flatMap((own) => {
    const selectors = sources(own, ".css").match(/[^{}@;]+(?=\{)/g);
    const listed = selectors
      .map((text) => text.replace(/\/\*.*?\*\//gs, ""))
      .flatMap((text) => text.split(/,(?![^(]*\))/))
      .filter((selector) => classesIn(selector).some((name) => name !== "ck-root"));
    return Object.entries(WIDGETS).flatMap(([other, drawn]) => {
      if (other === own || drawn.includes(own) || WIDGETS[own].includes(other)) return [];
      const folders = [other, ...drawn.filter((each) => !WIDGETS[own].includes(each))];
      const used = classesIn([...folders, "parts", "shared"].map((f) => sources(f, ".ts")).join());
      return listed
        .filter((selector) => classesIn(selector).every((name) => used.includes(name)))
        .map((selector) => `${own} styles ${selector.trim()}`);
    });
  });
  assert.deepEqual([...new Set(leaks)], []);
});
