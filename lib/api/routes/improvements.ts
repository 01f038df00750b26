import { improvementsIn } from "../../qualify/improve/improvement.ts";
import {
  cancelImprovement,
  improveRequestSchema,
  resumeImprovement,
  startImprovement,
} from "../../qualify/improve/lifecycle.ts";
import {
  improvementStatus,
  improvementStatusSchema,
  improvementSummarySchema,
  summariseImprovement,
} from "../../qualify/improve/status.ts";
import { resumeRequestSchema } from "../../run/lifecycle.ts";
import { isUnderWay } from "../../run/status.ts";
import { accepted, body, followAt, idParam, json, pageOf, pageQuery, route, router } from "../route.ts";
import { idempotencyHeader } from "./runs.ts";

const status = improvementStatusSchema.meta({ id: "ImprovementStatus" });
const started = accepted(status);

export const improvementRoutes = router()
  .openapi(
    route({
      operationId: "startImprovement",
      summary: "Have a deployment rewrite a judge's rubric, try each draft, and confirm the best on the holdout.",
      method: "post",
      path: "/runs/{id}/improvements",
      request: { params: idParam, headers: idempotencyHeader, body: body(improveRequestSchema) },
      responses: started,
    }),
    async (c) => {
      const key = c.req.valid("header")["idempotency-key"];
      const id = await startImprovement(c.env.host, c.req.valid("param").id, c.req.valid("json"), key);
      return c.json(await improvementStatus(c.env.host, id), 202, followAt(`/improvements/${id}`));
    },
  )
  .openapi(
    route({
      operationId: "listImprovements",
      summary: "List improvements, newest first.",
      method: "get",
      path: "/improvements",
      request: { query: pageQuery },
      responses: { 200: json("A page.", pageOf(improvementSummarySchema)) },
    }),
    async (c) => {
      const { items, next } = await improvementsIn(c.env.host.store).page(c.req.valid("query"));
      return c.json({ items: await Promise.all(items.map((one) => summariseImprovement(c.env.host, one))), next }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getImprovement",
      summary: "An improvement's progress and rounds, and its result once it has one.",
      method: "get",
      path: "/improvements/{id}",
      request: { params: idParam },
      responses: { 200: json("The improvement.", status) },
    }),
    async (c) => {
      const found = await improvementStatus(c.env.host, c.req.valid("param").id);
      return c.json(found, 200, isUnderWay(found) ? followAt(`/improvements/${found.id}`) : {});
    },
  )
  .openapi(
    route({
      operationId: "cancelImprovement",
      summary: "Stop an improvement, and the run that it is waiting for.",
      method: "post",
      path: "/improvements/{id}/cancel",
      request: { params: idParam },
      responses: started,
    }),
    async (c) => {
      const { id } = c.req.valid("param");
      await cancelImprovement(c.env.host, id);
      return c.json(await improvementStatus(c.env.host, id), 202, followAt(`/improvements/${id}`));
    },
  )
  .openapi(
    route({
      operationId: "resumeImprovement",
      summary: "Go on from the drafts and judgments that are stored.",
      method: "post",
      path: "/improvements/{id}/resume",
      request: { params: idParam, body: body(resumeRequestSchema) },
      responses: started,
    }),
    async (c) => {
      const { id } = c.req.valid("param");
      await resumeImprovement(c.env.host, id, c.req.valid("json").budget);
      return c.json(await improvementStatus(c.env.host, id), 202, followAt(`/improvements/${id}`));
    },
  );
