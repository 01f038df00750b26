import type { SimulatedDeployment } from "../../lib/demo/simulator.ts";
import type { Harness } from "./harness.ts";

/** The numbers of the units whose texts appear in a text. */
export const numbersIn = (text: string) =>
  Array.from(text.matchAll(/(?:Question|GOOD|POOR) (\d+)/g), ([, number]) => Number(number));

/** A deployment that keeps its prompts, and the units that each of them showed. */
export function watched(deployment: SimulatedDeployment) {
  const [prompts, units]: [string[], number[]] = [[], []];
  const answer: SimulatedDeployment["answer"] = (request) => {
    prompts.push(request.prompt);
    units.push(...new Set(numbersIn(request.prompt)));
    return deployment.answer(request);
  };
  return { ...deployment, answer, prompts, units };
}

export const confirm = async (h: Harness, run: string, judges = ["j"]) =>
  h.reportOn(await h.client.confirm(run, { judges }));
