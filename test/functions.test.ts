import { resolve } from "node:path";
import { expect, test } from "vitest";
import { listFunctions } from "./engine/rig/list-functions.ts";

test("the API needs the function key, and only the pages, which check signed links, are anonymous", async () => {
  const registered = await listFunctions(resolve(import.meta.dirname, ".."));
  const reachable = registered.filter(({ trigger }) => !/^(activity|orchestration)Trigger$/.test(trigger.type));
  expect(reachable.map(({ name, trigger: { type, authLevel, route } }) => [name, type, authLevel, route])).toEqual([
    ["api", "httpTrigger", "function", "api/{*path}"],
    ["gate", "httpTrigger", "function", "gate"],
    ["verdict", "httpTrigger", "function", "verdict"],
    ["pages", "httpTrigger", "anonymous", "view/{*path}"],
    ["due", "timerTrigger", undefined, undefined],
  ]);
});
