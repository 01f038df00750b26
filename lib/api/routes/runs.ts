import type { Context } from "hono";
import pMap from "p-map";
import { z } from "zod";
import { withPresentHeadline } from "../../grade/result.ts";
import type { Env } from "../../host/services.ts";
import { refuseIfWatched } from "../../monitor/remove.ts";
import { confirmRequestSchema, startConfirmation } from "../../qualify/confirm.ts";
import { controlRequestSchema, startControl } from "../../qualify/controls.ts";
import { refuseIfImproving, removeImprovementsOf } from "../../qualify/improve/lifecycle.ts";
import { runRequestSchema, startRun } from "../../qualify/start.ts";
import { cancelRun, resumeRequestSchema, resumeRun } from "../../run/lifecycle.ts";
import { removeRun } from "../../run/remove.ts";
import { type Run, runsIn } from "../../run/run.ts";
import {
  isUnderWay,
  type RunStatus,
  runStatusSchema,
  runSummarySchema,
  statusOf,
  summariseRun,
} from "../../run/status.ts";
import {
  type Accepted,
  accepted,
  body,
  deleted,
  followAt,
  idParam,
  json,
  pageOf,
  pageQuery,
  route,
  router,
} from "../route.ts";

const status = runStatusSchema.meta({ id: "RunStatus" });
export const started = accepted(status);
export const idempotencyHeader = z.object({
  "idempotency-key": z.string().min(1).max(255).optional().describe("A repeated request then gives the same run."),
});

export const answerWithRun = async (c: Context<Env>, run: Run): Promise<Accepted<RunStatus>> =>
  c.json(await statusOf(c.env.host, run), 202, followAt(`/runs/${run.id}`));

export const runRoutes = router()
  .openapi(
    route({
      operationId: "startRun",
      summary: "Start qualifying judges.",
      method: "post",
      path: "/runs",
      request: { headers: idempotencyHeader, body: body(runRequestSchema) },
      responses: started,
    }),
    async (c) => {
      const run = await startRun(c.env.host, c.req.valid("json"), c.req.valid("header")["idempotency-key"]);
      return answerWithRun(c, run);
    },
  )
  .openapi(
    route({
      operationId: "listRuns",
      summary: "List runs, newest first.",
      method: "get",
      path: "/runs",
      request: { query: pageQuery },
      responses: { 200: json("A page.", pageOf(runSummarySchema)) },
    }),
    async (c) => {
      const { host } = c.env;
      const { items, next } = await runsIn(host.store).page(c.req.valid("query"));
      const runs = await pMap(items, (run) => withPresentHeadline(host.store, run), { concurrency: 8 });
      return c.json({ items: await Promise.all(runs.map((run) => summariseRun(host, run))), next }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getRun",
      summary: "A run's status and progress.",
      method: "get",
      path: "/runs/{id}",
      request: { params: idParam },
      responses: { 200: json("The run.", status) },
    }),
    async (c) => {
      const { host } = c.env;
      const stored = await runsIn(host.store).get(c.req.valid("param").id);
      const run = await statusOf(host, await withPresentHeadline(host.store, stored));
      return c.json(run, 200, isUnderWay(run) ? followAt(`/runs/${run.id}`) : {});
    },
  )
  .openapi(
    route({
      operationId: "cancelRun",
      summary: "Stop a run. Calls in flight are still stored.",
      method: "post",
      path: "/runs/{id}/cancel",
      request: { params: idParam },
      responses: started,
    }),
    async (c) => answerWithRun(c, await cancelRun(c.env.host, c.req.valid("param").id)),
  )
  .openapi(
    route({
      operationId: "resumeRun",
      summary: "Ask again for what is missing or was lost in transport.",
      method: "post",
      path: "/runs/{id}/resume",
      request: { params: idParam, body: body(resumeRequestSchema) },
      responses: started,
    }),
    async (c) => answerWithRun(c, await resumeRun(c.env.host, c.req.valid("param").id, c.req.valid("json").budget)),
  )
  .openapi(
    route({
      operationId: "startControl",
      summary: "Run the same judges again: unchanged, translated, or without reference answers.",
      method: "post",
      path: "/runs/{id}/controls",
      request: { params: idParam, headers: idempotencyHeader, body: body(controlRequestSchema) },
      responses: started,
    }),
    async (c) => {
      const key = c.req.valid("header")["idempotency-key"];
      return answerWithRun(c, await startControl(c.env.host, c.req.valid("param").id, c.req.valid("json"), key));
    },
  )
  .openapi(
    route({
      operationId: "confirmRun",
      summary: "Judge the holdout of a run. This starts a run of its own, whose result is the one that counts.",
      method: "post",
      path: "/runs/{id}/confirmations",
      request: { params: idParam, headers: idempotencyHeader, body: body(confirmRequestSchema) },
      responses: started,
    }),
    async (c) => {
      const key = c.req.valid("header")["idempotency-key"];
      return answerWithRun(c, await startConfirmation(c.env.host, c.req.valid("param").id, c.req.valid("json"), key));
    },
  )
  .openapi(
    route({
      operationId: "deleteRun",
      summary: "Delete a run with its judgments, controls, improvements and history.",
      method: "delete",
      path: "/runs/{id}",
      request: { params: idParam },
      responses: deleted,
    }),
    async (c) => {
      const { id } = c.req.valid("param");
      await refuseIfWatched(c.env.host.store, id);
      await refuseIfImproving(c.env.host, id);
      await removeRun(c.env.host, id);
      await removeImprovementsOf(c.env.host, id);
      return c.body(null, 204);
    },
  );
