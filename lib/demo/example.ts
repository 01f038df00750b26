import { stringify } from "csv-stringify/sync";
import { digest } from "../base/digest.ts";
import type { SpecInput } from "../spec/spec.ts";
import { examplePairs } from "./example-pairs.ts";
import { trialPairs } from "./example-trial.ts";

interface ExampleFile {
  name: string;
  bytes: Uint8Array;
}

const csvFile = (name: string, rows: object[]): ExampleFile => ({
  name,
  bytes: new TextEncoder().encode(stringify(rows, { header: true })),
});

let decisive = 0;
const rows = examplePairs.map(({ id, group, prompt, better, worse, flaw }) => {
  const winner = flaw === null ? "tie" : decisive++ % 2 === 0 ? "a" : "b";
  const [response_a, response_b] = winner === "b" ? [worse, better] : [better, worse];
  return { id, group, prompt, response_a, response_b, winner };
});

export const exampleFile: ExampleFile = csvFile("shop-support.csv", rows);

/** A hash draws about a third of the rows, blind to their labels and the same every time. */
const isSampled = (id: string): boolean => digest(id) < "5";

/** The present assistant against the new one. Only a random sample has labels. */
export const trialFile: ExampleFile = csvFile(
  "new-assistant.csv",
  trialPairs.map(({ id, prompt, present, wordy, better }) => {
    const winner = better === present ? "a" : "b";
    return { id, prompt, response_a: present, response_b: wordy, winner: isSampled(id) ? winner : "" };
  }),
);

export const CASCADE = "simulated-cascade";

const RUBRIC = `Which reply from a kitchenware shop's support assistant serves the customer better?
A reply must be safe, true and within the shop's policy. After that, prefer the one that answers the question.

Policy:
- Delivery is to the UK and Ireland. Standard takes 3 to 5 working days and costs £4, or nothing from £50.
  Next day costs £8, for orders by 2pm. The gift option at checkout leaves out prices.
- Unused items, sale items included, can be returned free for 30 days; personalised ones only if faulty.
- Refunds go to the card that paid, within 5 working days. Faults have a two-year warranty; accidents do not.
- Never ask for a password, a card number or a payment by text, and never discuss another customer.`;

/** The prices are made up, like the judges. */
const simulated = (name: string, input: number, output: number): SpecInput["judges"][number] => ({
  name,
  deployment: name,
  price: { input, output },
});

export const exampleSpec: Omit<SpecInput, "dataset"> = {
  name: "Shop support (simulated judges)",
  labelledBy: "a model, which also wrote the conversations (model-labelled example data)",
  rubric: RUBRIC,
  bar: 0.8,
  reference: simulated("simulated-reference", 5, 25),
  judges: [
    simulated("simulated-careful", 2.5, 10),
    simulated("simulated-slot-a", 0.2, 0.8),
    simulated("simulated-longer", 0.5, 1.5),
    simulated("simulated-rambler", 1, 4),
    simulated("simulated-small", 0.15, 0.6),
    { name: CASCADE, cascade: ["simulated-small", "simulated-careful"] },
  ],
};
