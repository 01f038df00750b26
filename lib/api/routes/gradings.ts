import { z } from "zod";
import { gradingComparisonSchema, gradingSchema } from "../../analysis/schema/grading.ts";
import { gradedRows } from "../../grade/graded-rows.ts";
import { askForVerdict, oneVerdictSchema, verdictRequestSchema } from "../../grade/one-verdict.ts";
import { gradingPlanSchema, planGrading } from "../../grade/plan.ts";
import { compareGradingsIn, endedGrading, gradingOf } from "../../grade/result.ts";
import { gradingRequestSchema, startGrading } from "../../grade/start.ts";
import { idSchema } from "../../store/ids.ts";
import { binary, body, idParam, json, route, router } from "../route.ts";
import { answerWithRun, idempotencyHeader, started } from "./runs.ts";

const request = body(gradingRequestSchema);

const PART_CHARACTERS = 64_000;

export const gradingRoutes = router()
  .openapi(
    route({
      operationId: "startGrading",
      summary:
        "Have a judge grade every row of a dataset. A grading is a run, to follow, cancel and resume as any other.",
      method: "post",
      path: "/gradings",
      request: { headers: idempotencyHeader, body: request },
      responses: started,
    }),
    async (c) => {
      const run = await startGrading(c.env.host, c.req.valid("json"), c.req.valid("header")["idempotency-key"]);
      return answerWithRun(c, run);
    },
  )
  .openapi(
    route({
      operationId: "planGrading",
      summary: "What a grading would take.",
      method: "post",
      path: "/plans/grading",
      request: { body: request },
      responses: { 200: json("The plan.", gradingPlanSchema) },
    }),
    async (c) => c.json(await planGrading(c.env.host, c.req.valid("json")), 200),
  )
  .openapi(
    route({
      operationId: "getGrading",
      summary: "The result of a grading that has ended. Its run's report has it in the other formats.",
      method: "get",
      path: "/gradings/{id}",
      request: { params: idParam },
      responses: { 200: json("The result.", gradingSchema.meta({ id: "Grading" })) },
    }),
    async (c) => {
      const { store } = c.env.host;
      return c.json(await gradingOf(store, await endedGrading(store, c.req.valid("param").id)), 200);
    },
  )
  .openapi(
    route({
      operationId: "getGradedRows",
      summary: "Each row's verdict, rationale, tokens and cost, in the order of the file.",
      method: "get",
      path: "/gradings/{id}/rows",
      request: { params: idParam },
      responses: { 200: { description: "A JSON Lines file.", content: { "application/octet-stream": binary } } },
    }),
    async (c) => {
      const { store } = c.env.host;
      const rows = await gradedRows(store, await endedGrading(store, c.req.valid("param").id));
      return new Response(ReadableStream.from(jsonLines(rows)), {
        headers: { "content-type": "application/octet-stream" },
      });
    },
  )
  .openapi(
    route({
      operationId: "compareGradings",
      summary: "How the rate changed from one grading to another.",
      method: "post",
      path: "/comparisons/gradings",
      request: { body: body(z.strictObject({ before: idSchema, after: idSchema })) },
      responses: { 200: json("The comparison.", gradingComparisonSchema) },
    }),
    async (c) => {
      const { before, after } = c.req.valid("json");
      return c.json(await compareGradingsIn(c.env.host.store, before, after), 200);
    },
  );

/** A stream handles each part by itself, so a part holds many lines. */
function* jsonLines(rows: Iterable<object>): Generator<Buffer> {
  let part = "";
  for (const row of rows) {
    part += `${JSON.stringify(row)}\n`;
    if (part.length < PART_CHARACTERS) continue;
    yield Buffer.from(part);
    part = "";
  }
  yield Buffer.from(part);
}

export const verdictRoute = router().openapi(
  route({
    operationId: "askForVerdict",
    summary: "Ask a monitor's judge about one unit, while its gate is open. The route's own key is enough.",
    method: "post",
    path: "/verdict",
    request: { body: body(verdictRequestSchema) },
    responses: { 200: json("The verdict. It is null, with a `miss`, when the judge gave none.", oneVerdictSchema) },
  }),
  async (c) => c.json(await askForVerdict(c.env.host, c.req.valid("json")), 200),
);
