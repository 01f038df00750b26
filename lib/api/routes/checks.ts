import { checkSchema, checksOf, monitorsIn } from "../../monitor/monitor.ts";
import {
  drawSpotCheck,
  readingsSchema,
  recordReadings,
  spotCheckSchema,
  spotChecksOf,
  spotCheckTallyOf,
  spotCheckTallySchema,
} from "../../monitor/spot-check.ts";
import { baselineRequestSchema, checkRequestSchema, startCheck } from "../../monitor/start-check.ts";
import { checkStatus } from "../../monitor/status.ts";
import { sendWaiting } from "../../notify/outbox.ts";
import { idSchema, newId } from "../../store/ids.ts";
import { accepted, body, json, pageOf, pageQuery, route, router } from "../route.ts";
import { answerWithCheck, check, nameParam } from "./monitors.ts";

const childParams = nameParam.extend({ id: idSchema });
const spotCheck = json("The spot check.", spotCheckSchema.meta({ id: "SpotCheck" }));

export const checkRoutes = router()
  .openapi(
    route({
      operationId: "startCheck",
      summary: "Check a monitor now, or try an edited prompt against its baseline.",
      method: "post",
      path: "/monitors/{name}/checks",
      request: { params: nameParam, body: body(checkRequestSchema) },
      responses: accepted(check),
    }),
    async (c) => {
      const { name } = c.req.valid("param");
      const { rubric, budget } = c.req.valid("json");
      const id = await startCheck(c.env.host, name, { trigger: rubric ? "prompt" : "request", rubric, budget });
      return answerWithCheck(c, name, id);
    },
  )
  .openapi(
    route({
      operationId: "rebaseline",
      summary: "Measure a new baseline. The earlier ones are kept.",
      method: "post",
      path: "/monitors/{name}/baselines",
      request: { params: nameParam, body: body(baselineRequestSchema) },
      responses: accepted(check),
    }),
    async (c) => {
      const { name } = c.req.valid("param");
      const id = await startCheck(c.env.host, name, { trigger: "baseline", ...c.req.valid("json") });
      return answerWithCheck(c, name, id);
    },
  )
  .openapi(
    route({
      operationId: "listChecks",
      summary: "A monitor's history, newest first.",
      method: "get",
      path: "/monitors/{name}/checks",
      request: { params: nameParam, query: pageQuery },
      responses: { 200: json("A page.", pageOf(checkSchema)) },
    }),
    async (c) => {
      const { frozen } = await monitorsIn(c.env.host.store).get(c.req.valid("param").name);
      const { items, next } = await checksOf(c.env.host.store, frozen.name).page(c.req.valid("query"));
      return c.json({ items: items.map(({ execution, ...ended }) => ended), next }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getCheck",
      summary: "A check's status and result.",
      method: "get",
      path: "/monitors/{name}/checks/{id}",
      request: { params: childParams },
      responses: { 200: json("The check.", check) },
    }),
    async (c) => c.json(await checkStatus(c.env.host, c.req.valid("param").name, c.req.valid("param").id), 200),
  )
  .openapi(
    route({
      operationId: "drawSpotCheck",
      summary: "Send the team ten verdicts to read now, without waiting for the week.",
      method: "post",
      path: "/monitors/{name}/spot-checks",
      request: { params: nameParam },
      responses: { 201: spotCheck },
    }),
    async (c) => {
      const { host } = c.env;
      const monitor = await monitorsIn(host.store).get(c.req.valid("param").name);
      const drawn = await drawSpotCheck(host, monitor, newId(host.now()));
      await sendWaiting(host);
      return c.json(drawn, 201);
    },
  )
  .openapi(
    route({
      operationId: "listSpotChecks",
      summary: "A monitor's spot checks, newest first.",
      method: "get",
      path: "/monitors/{name}/spot-checks",
      request: { params: nameParam, query: pageQuery },
      responses: { 200: json("A page.", pageOf(spotCheckTallySchema)) },
    }),
    async (c) => {
      const { frozen } = await monitorsIn(c.env.host.store).get(c.req.valid("param").name);
      const { items, next } = await spotChecksOf(c.env.host.store, frozen.name).page(c.req.valid("query"));
      return c.json({ items: items.map(spotCheckTallyOf), next }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getSpotCheck",
      summary: "Ten verdicts with their transcripts.",
      method: "get",
      path: "/monitors/{name}/spot-checks/{id}",
      request: { params: childParams },
      responses: { 200: spotCheck },
    }),
    async (c) => {
      const { name, id } = c.req.valid("param");
      return c.json(await spotChecksOf(c.env.host.store, name).get(id), 200);
    },
  )
  .openapi(
    route({
      operationId: "recordReadings",
      summary: "Agree or disagree with a spot check's verdicts.",
      method: "patch",
      path: "/monitors/{name}/spot-checks/{id}",
      request: { params: childParams, body: body(readingsSchema) },
      responses: { 200: spotCheck },
    }),
    async (c) => {
      const { name, id } = c.req.valid("param");
      return c.json(await recordReadings(c.env.host.store, name, id, c.req.valid("json")), 200);
    },
  );
