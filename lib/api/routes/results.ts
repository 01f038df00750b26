import { z } from "zod";
import { comparisonSchema } from "../../analysis/schema/comparison.ts";
import { reportSchema } from "../../analysis/schema/report.ts";
import { secretsIn } from "../../base/settings.ts";
import { exportOptionsSchema } from "../../bundle/export-bundle.ts";
import { exportRun } from "../../bundle/export-run.ts";
import { verificationSchema, verifyBundle } from "../../bundle/verify-bundle.ts";
import { askGate, gateRequestSchema, gateSchema } from "../../gate/gate.ts";
import { compare, compareRequestSchema } from "../../qualify/compare.ts";
import { planRun, planSchema } from "../../qualify/plan.ts";
import { suggestedHoldout } from "../../qualify/plan-holdout.ts";
import { firstRequestSchema, firstRequests, qualifiedRequest, qualifiedRequestSchema } from "../../qualify/requests.ts";
import { runRequestSchema } from "../../qualify/start.ts";
import { endedRun } from "../../run/reports.ts";
import { MEDIA_TYPES, renderReport, reportFormatSchema } from "../../web/render-report.ts";
import { binary, body, bytesOf, idParam, json, route, router } from "../route.ts";

const reportContent = {
  ...Object.fromEntries(Object.values(MEDIA_TYPES).map((type) => [type, { schema: z.string() }])),
  [MEDIA_TYPES.json]: { schema: reportSchema.meta({ id: "Report" }) },
};

/** None of these calls a model. */
export const resultRoutes = router()
  .openapi(
    route({
      operationId: "planRun",
      summary: "What a run would take, and the odds of a pass.",
      method: "post",
      path: "/plans",
      request: { body: body(runRequestSchema) },
      responses: { 200: json("The plan.", planSchema) },
    }),
    async (c) => c.json(await planRun(c.env.host, c.req.valid("json")), 200),
  )
  .openapi(
    route({
      operationId: "suggestHoldout",
      summary: "A share of the units to set aside, if both parts would be large enough.",
      method: "post",
      path: "/plans/holdout",
      request: { body: body(runRequestSchema.pick({ spec: true })) },
      responses: { 200: json("The share, or null.", z.object({ holdout: z.number().nullable() })) },
    }),
    async (c) => c.json({ holdout: await suggestedHoldout(c.env.host.store, c.req.valid("json").spec) }, 200),
  )
  .openapi(
    route({
      operationId: "planRequests",
      summary: "What each judge would be sent for the first unit.",
      method: "post",
      path: "/plans/requests",
      request: { body: body(runRequestSchema.pick({ spec: true })) },
      responses: { 200: json("A request for each judge and order.", z.array(firstRequestSchema)) },
    }),
    async (c) => c.json(await firstRequests(c.env.host, c.req.valid("json").spec), 200),
  )
  .openapi(
    route({
      operationId: "getQualifiedRequest",
      summary: "The request of a judge that passed, to use elsewhere.",
      method: "get",
      path: "/runs/{id}/request",
      request: { params: idParam, query: z.object({ judge: z.string() }) },
      responses: { 200: json("The request, with placeholders.", qualifiedRequestSchema) },
    }),
    async (c) =>
      c.json(await qualifiedRequest(c.env.host.store, c.req.valid("param").id, c.req.valid("query").judge), 200),
  )
  .openapi(
    route({
      operationId: "getReport",
      summary: "The report of a run that has ended.",
      method: "get",
      path: "/runs/{id}/report",
      request: { params: idParam, query: z.object({ format: reportFormatSchema.default("json") }) },
      responses: { 200: { description: "The report.", content: reportContent } },
    }),
    async (c) => {
      const { format } = c.req.valid("query");
      const text = await renderReport(c.env.host, c.req.valid("param").id, format);
      return c.body(text, 200, { "content-type": `${MEDIA_TYPES[format]}; charset=utf-8` });
    },
  )
  .openapi(
    route({
      operationId: "compare",
      summary: "Two judges, of one run or two, on the units that both scored.",
      method: "post",
      path: "/comparisons",
      request: { body: body(compareRequestSchema) },
      responses: { 200: json("The comparison.", comparisonSchema) },
    }),
    async (c) => c.json(await compare(c.env.host.store, c.req.valid("json")), 200),
  )
  .openapi(
    route({
      operationId: "askGate",
      summary: "Does this judge, with this exact prompt, hold a pass that nothing has since spoken against?",
      method: "post",
      path: "/gate",
      request: { body: body(gateRequestSchema) },
      responses: { 200: json("Look at `open`.", gateSchema) },
    }),
    async (c) => c.json(await askGate(c.env.host, c.req.valid("json")), 200),
  )
  .openapi(
    route({
      operationId: "exportRun",
      summary: "A bundle that others can verify.",
      method: "post",
      path: "/runs/{id}/export",
      request: { params: idParam, body: body(exportOptionsSchema) },
      responses: { 200: { description: "A zip file.", content: { "application/zip": binary } } },
    }),
    async (c) => {
      const { store, settings } = c.env.host;
      const run = await endedRun(store, c.req.valid("param").id);
      const zip = await exportRun(store, run, { ...c.req.valid("json"), secrets: secretsIn(settings) });
      return new Response(zip, { headers: { "content-type": "application/zip" } });
    },
  )
  .openapi(
    route({
      operationId: "verifyBundle",
      summary: "Derive a bundle's numbers again.",
      method: "post",
      path: "/verifications",
      request: { body: { content: { "application/zip": binary } } },
      responses: { 200: json("The values that differ from the bundle's, if any do.", verificationSchema) },
    }),
    async (c) => c.json(verifyBundle(await bytesOf(c.req)), 200),
  );
