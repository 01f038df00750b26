// The simulated endpoint in a process of its own, so that it shares no event loop with what is timed.
import { type SimulatedDeployment, startSimulator } from "../../lib/demo/simulator.ts";
import type { Behaviour } from "./workload.ts";

function deploymentOf({ latencyMs = 0, quota, agreement = 1 }: Behaviour, salt: number): SimulatedDeployment {
  return {
    quota,
    // Half fixed and half exponential: the mean is latencyMs, and the slowest of a thousand takes four times that.
    latencyMs: () => (latencyMs / 2) * (1 - Math.log(1 - Math.random())),
    answer({ prompt }) {
      const unit = Number(/Question (\d+)/.exec(prompt)?.[1] ?? 0);
      const isRight = ((unit + 17 * salt) * 0.618_034) % 1 < agreement;
      if (!prompt.includes("<response_A>")) {
        return JSON.stringify({
          overall: prompt.includes("GOOD") === isRight ? "pass" : "fail",
          rationale: "Simulated.",
        });
      }
      const goodIsFirst = prompt.indexOf("GOOD") < prompt.indexOf("POOR");
      return JSON.stringify({ overall: goodIsFirst === isRight ? "A" : "B", rationale: "Simulated." });
    },
  };
}

const behaviours = Object.entries<Behaviour>(JSON.parse(process.argv[2]));
const simulator = await startSimulator(
  Object.fromEntries(behaviours.map(([name, behaviour], i) => [name, deploymentOf(behaviour, i)])),
);
process.on("message", () => process.send?.(behaviours.map(([name]) => simulator.traffic(name))));
process.once("disconnect", process.exit);
process.send?.(simulator.url);
