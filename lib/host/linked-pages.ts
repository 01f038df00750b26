import { z } from "zod";
import { Collection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";

/** A link to the home page leads on to every other page. */
export const HOME = "home";

/** The pages that a link can be asked for. A word in capitals stands for an id or a name. */
const PAGES = [
  HOME,
  "runs",
  "runs/ID",
  "runs/ID/report",
  "monitors",
  "monitors/NAME",
  "monitors/NAME/checks/ID",
  "monitors/NAME/spot-checks",
  "monitors/NAME/spot-checks/ID",
  "rounds",
  "rounds/ID",
  "rounds/ID/settle",
  "rounds/ID/raters/NUMBER",
];

const patternOf = (page: string): string => page.replace(/[A-Z]+/g, "([\\w-]+)");

export const pageSchema = z
  .string()
  .regex(new RegExp(`^(${PAGES.map(patternOf).join("|")})$`), `must be one of ${PAGES.join(", ")}`);

/** Reads the stamp of one thing, given the ids or names in its page. It is undefined when there is no such thing. */
type ReadStamp = (store: Store, ...names: string[]) => Promise<string | undefined>;

const recordIn = <T extends object>(store: Store, folder: string, id: string): Promise<T | undefined> =>
  new Collection<T>(store, folder, "record").find(id);

/**
 * The things whose names can be used again, or whose links can be revoked. Each has a stamp, which is a random text
 * that is stored with it. A link to its page, or to one beneath, holds that stamp and stops working when it changes.
 * The first entry that fits a page counts.
 */
const STAMPED: Record<string, ReadStamp> = {
  "monitors/NAME": async (store, name) => (await recordIn<{ stamp?: string }>(store, "monitors", name))?.stamp,
  "rounds/ID/raters/NUMBER": async (store, id, number) =>
    (await recordIn<{ raters: { stamp: string }[] }>(store, "rounds", id))?.raters[Number(number) - 1]?.stamp,
};

export type Stamps = (page: string) => Promise<string | undefined>;

/**
 * Gives the stamp that a link to a page must hold. Each is read once, so one request never mixes an old and a new one.
 */
export function stampsIn(store: Store): Stamps {
  const known = new Map<string, Promise<string | undefined>>();
  return async (page) => {
    for (const [thing, readStamp] of Object.entries(STAMPED)) {
      const [path, ...names] = new RegExp(`^${patternOf(thing)}(?=/|$)`).exec(page) ?? [];
      if (!path) continue;
      if (!known.has(path)) known.set(path, readStamp(store, ...names));
      return known.get(path);
    }
    return undefined;
  };
}
