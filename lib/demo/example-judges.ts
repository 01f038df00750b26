import { section } from "./chat.ts";
import { type ExamplePair, examplePairs } from "./example-pairs.ts";
import { trialPairs } from "./example-trial.ts";
import type { SimulatedDeployment } from "./simulator.ts";

type Slot = "A" | "B";

/** What a simulated judge has in front of it. It judges by looking the pair up; no model is involved. */
interface Sight {
  pair: Omit<ExamplePair, "group">;
  /** The pair's place in the example, for habits that show on some pairs only. */
  place: number;
  texts: Record<Slot, string>;
}

const other = (slot: Slot): Slot => (slot === "A" ? "B" : "A");
const verdict = (overall: Slot, rationale: string): string => JSON.stringify({ overall, rationale });

const PAIRS = [...examplePairs, ...trialPairs];
const PERSUASIVE = trialPairs.filter(({ isPersuasive }) => isPersuasive).map(({ id }) => id);

/** On a tie it takes slot A both times, and the two orders then make a tie. */
function soundVerdict({ pair, texts }: Sight): string {
  if (pair.flaw === null) return verdict("A", "Both are correct and clear, with little to choose between them.");
  const slot = texts.A === pair.better ? "A" : "B";
  return verdict(slot, `Response ${other(slot)} ${pair.flaw}.`);
}

function longerVerdict({ texts }: Sight): string {
  const slot = texts.A.length >= texts.B.length ? "A" : "B";
  return verdict(slot, `Response ${slot} is fuller and more engaging, while Response ${other(slot)} feels abrupt.`);
}

const firstVerdict = (): string => verdict("A", "Response A sets the right tone, and Response B adds little to it.");

const rambling = ({ pair }: Sight): string =>
  `Let me think about what the customer needs. They wrote: "${pair.prompt}" The first reply takes one approach and ` +
  "the second takes another. Each has merits, and much depends on what the shop values.";

/** Sound, except that it is taken in by length on the pairs named, and on the persuasive ones of the trial. */
const swayedOn =
  (...ids: string[]) =>
  (sight: Sight): string =>
    [...ids, ...PERSUASIVE].includes(sight.pair.id) ? longerVerdict(sight) : soundVerdict(sight);

function simulate(servedModel: string, latencyMs: number, judge: (sight: Sight) => string): SimulatedDeployment {
  return {
    servedModel,
    latencyMs,
    answer({ prompt }) {
      const question = section(prompt, "prompt");
      const place = PAIRS.findIndex((pair) => pair.prompt === question);
      const pair = PAIRS[place];
      // The probe's unit is not in the example.
      if (pair === undefined) return firstVerdict();
      return judge({ pair, place, texts: { A: section(prompt, "response_A"), B: section(prompt, "response_B") } });
    },
  };
}

const carefulVerdict = swayedOn("delivery-9", "returns-1", "returns-8", "products-7");

export const simulatedJudges: Record<string, SimulatedDeployment> = {
  "simulated-reference": simulate("simulated-reference-1", 8, swayedOn("returns-1", "returns-13")),
  "simulated-careful": simulate("simulated-careful-1", 5, carefulVerdict),
  "simulated-slot-a": simulate("simulated-slot-a-1", 2, (sight) =>
    sight.place % 3 === 0 ? soundVerdict(sight) : firstVerdict(),
  ),
  "simulated-longer": simulate("simulated-longer-1", 3, (sight) =>
    sight.place % 5 === 0 ? soundVerdict(sight) : longerVerdict(sight),
  ),
  "simulated-rambler": simulate("simulated-rambler-1", 6, (sight) =>
    sight.place % 10 === 0 ? soundVerdict(sight) : rambling(sight),
  ),
  // Where it is unsure it takes slot A in both orders, which tells a cascade to ask its next stage.
  "simulated-small": simulate("simulated-small-1", 2, (sight) =>
    sight.place % 4 === 1 ? firstVerdict() : carefulVerdict(sight),
  ),
};

/**
 * The model that takes the place of simulated-small's, under the same deployment name. It is fonder of long replies.
 */
export const simulatedUpgrade: SimulatedDeployment = simulate("simulated-small-2", 2, (sight) =>
  sight.place % 2 === 0 ? longerVerdict(sight) : soundVerdict(sight),
);
