import { expect, test } from "vitest";
import { renderMonitor } from "../../lib/cli/views/monitors.ts";

test("an axis neither replaces nor moves a column of a monitor's checks, whatever its name", () => {
  const axes = ["overall", "Status", "1"];
  const rates = Object.fromEntries(axes.map((axis) => [axis, { current: 0.9 }]));
  const checks = [{ createdAt: "2026-08-15T09:37:00Z", trigger: "schedule", status: "alarm", axes: rates }];
  const empty = { undelivered: [], predecessors: [], baselines: [], spotChecks: [] };
  const monitor = { name: "m", judge: "j", status: "alarm", threshold: 0.05, spec: { axes }, checks, ...empty };
  const text = renderMonitor(monitor, { width: 100, colour: false });
  expect(text).toMatch(/^Checked +Why +Status +overall +On Status +On 1$/m);
  expect(text).toMatch(/UTC +schedule +ALARM +90% +90% +90%$/m);
});
