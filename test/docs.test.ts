import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";

const ROOT = resolve(import.meta.dirname, "..");

const pages = [".", "docs"].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name)),
);

/** A comment in a block of code looks like a heading. */
const proseOf = (file: string) => readFileSync(file, "utf8").replace(/^```[\s\S]*?^```/gm, "");

/** The anchors that GitHub gives a page's headings. */
const anchorsIn = (file: string) =>
  [...proseOf(file).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function resolves(link: string, from: string) {
  const [path, anchor] = link.split("#");
  const target = path ? resolve(dirname(from), path) : from;
  return existsSync(target) && (!anchor || anchorsIn(target).includes(anchor));
}

test.each(pages)("every relative link in %s leads to a file, and to a heading in it", (page) => {
  const file = join(ROOT, page);
  const links = [...proseOf(file).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !resolves(link, file))).toEqual([]);
});
