import type { SimulatedDeployment, SimulatedRequest } from "../../lib/demo/simulator.ts";
import { pairs, startHarness, verdictOn } from "../support/harness.ts";

/** Sound, but for what `quirk` answers. */
export const quirky = (quirk: (request: SimulatedRequest) => Response | false | undefined): SimulatedDeployment => ({
  answer: (request) => quirk(request) || verdictOn(request.prompt),
});

export async function runOne(deployment: SimulatedDeployment, settings: object = {}, units = 40) {
  await using harness = await startHarness({ d: deployment });
  const report = await harness.run(pairs(units), { judges: [{ name: "d", deployment: "d", ...settings }] });
  const causes = Object.fromEntries(report.judges[0].misses.map(({ cause, count }) => [cause, count]));
  return {
    ...report.judges[0],
    causes,
    traffic: harness.simulator.traffic("d"),
    all: JSON.stringify([report, harness.logs]),
  };
}

/** A chat completion with exactly this message and usage. */
export const completionOf = (message: object, usage?: object, finish_reason = "stop") =>
  Response.json({ model: "m", choices: [{ finish_reason, message }], usage });
