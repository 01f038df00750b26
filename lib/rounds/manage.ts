import { randomUUID } from "node:crypto";
import pMap from "p-map";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { listed } from "../base/wording.ts";
import { labelSchema } from "../dataset/label.ts";
import { createLink, linkRequestSchema, linkSchema } from "../host/links.ts";
import type { Services } from "../host/services.ts";
import type { Store } from "../store/store.ts";
import { answersOf, noAnswer, saveAnswer } from "./answers.ts";
import { isOffered } from "./question.ts";
import { type Round, raterPage, roundsIn } from "./round.ts";

const LINK_HOURS = 14 * 24;

export const roundLinksRequestSchema = z.strictObject({
  hours: linkRequestSchema.shape.hours.unwrap().default(LINK_HOURS),
});

export const roundLinksSchema = z.object({
  owner: linkSchema.describe("It shows every rater's labels, so keep it from the raters."),
  raters: z.array(linkSchema.extend({ name: z.string() })),
});
export type RoundLinks = z.infer<typeof roundLinksSchema>;

export async function linksTo(services: Services, { id, raters }: Round, hours: number): Promise<RoundLinks> {
  return {
    owner: await createLink(services, `rounds/${id}`, hours),
    raters: await pMap(raters, async ({ name }, place) => ({
      name,
      ...(await createLink(services, raterPage(id, place), hours)),
    })),
  };
}

/** Every link that was made for this rater stops working. Their answers stay, and a link that is made later works. */
export function revokeLinks(store: Store, id: string, name: string): Promise<void> {
  return roundsIn(store).update(id, ({ raters }) => {
    const rater = raters.find((one) => one.name === name);
    const names = listed(raters.map((one) => one.name));
    if (!rater) throw new Refusal("not-found", `Round ${id} has no rater ${name}. It has ${names}.`);
    rater.stamp = randomUUID();
  });
}

export const settlementSchema = z.strictObject({
  item: z.int().min(0).describe("The unit's number in the round, as `toSettle` gives it."),
  labels: z.array(labelSchema).describe("One for each of the round's axes."),
});
export type Settlement = z.infer<typeof settlementSchema>;

export async function settle(store: Store, round: Round, { item, labels }: Settlement): Promise<void> {
  const { id, size, question } = round;
  if (item >= size) throw new Refusal("not-found", `Round ${id} has no item ${item}.`);
  if (labels.length !== question.axes.length || !labels.every((label) => isOffered(label, question))) {
    const axes = listed(question.axes.map(({ name }) => name));
    throw new Refusal("invalid", `Give one label for each axis (${axes}), as a rater could have given it.`);
  }
  const seen = (await answersOf(store, id, "owner")).get(item) ?? noAnswer(question);
  if (!(await saveAnswer(store, id, "owner", item, { seen, answer: { ...seen, labels, skipped: false } }))) {
    throw new Refusal("conflict", `Someone else settled item ${item} just now. Their answer was kept.`);
  }
}

/** A round reads its units from its dataset. */
export async function refuseIfBeingLabelled(store: Store, dataset: string): Promise<void> {
  const user = (await roundsIn(store).all()).find((round) => round.dataset === dataset);
  if (user) throw new Refusal("conflict", `Round ${user.id} uses dataset ${dataset}. Delete the round first.`);
}
