import { existsSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine, Services } from "../host/services.ts";
import { runActivity } from "./activities.ts";
import type { Step, Workflow, WorkflowName } from "./steps.ts";
import { workflows } from "./workflows.ts";

const HEARTBEAT_MS = 10_000;
/** A file with no heartbeat for this long is a dead process's, even if another process has since been given its id. */
const STALE_MS = 120_000;

async function perform(services: Services, step: Step): Promise<unknown> {
  if (step.kind === "sleep") return sleep(step.ms);
  if (step.kind === "activities")
    return Promise.all(step.inputs.map((input) => runActivity(services, step.name, input)));
  return Promise.all(step.inputs.map((input) => drive(services, step.name, input)));
}

/** This keeps no history. After a crash the workflow starts again, and its activities skip what is already stored. */
async function drive(services: Services, name: WorkflowName, first: object): Promise<void> {
  for (let input: object | undefined = first; input; ) {
    const flow: ReturnType<Workflow<object>> = (workflows[name] as Workflow<object>)(input);
    let next = flow.next();
    while (!next.done) {
      next = await perform(services, next.value).then(
        (result) => flow.next(result),
        (error) => flow.throw(error),
      );
    }
    input = next.value;
  }
}

function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Runs workflows in this process. A file per instance tells other processes on the folder who is running what. */
export function inProcessEngine(services: Services, home: string): Engine {
  const states = new Map<string, "running" | "ended">();
  const fileOf = (instance: string): string => join(home, "running", `${instance}.pid`);

  return {
    async start(name, instance, input) {
      const file = fileOf(instance);
      mkdirSync(join(home, "running"), { recursive: true, mode: 0o700 });
      writeFileSync(file, String(process.pid));
      states.set(instance, "running");
      const heartbeat = setInterval(() => existsSync(file) && utimesSync(file, new Date(), new Date()), HEARTBEAT_MS);
      void drive(services, name, input)
        .catch((error) => services.log("error", "workflow failed", { instance, failure: error.message }))
        .finally(() => {
          clearInterval(heartbeat);
          states.set(instance, "ended");
          rmSync(file, { force: true });
        });
    },
    async state(instance) {
      const here = states.get(instance);
      if (here) return here;
      const beat = statSync(fileOf(instance), { throwIfNoEntry: false });
      if (!beat) return "unknown";
      const pid = Number(readFileSync(fileOf(instance), "utf8"));
      return pid !== process.pid && processExists(pid) && Date.now() - beat.mtimeMs < STALE_MS ? "running" : "ended";
    },
    async purge(instance) {
      rmSync(fileOf(instance), { force: true });
    },
  };
}
