import type { Context } from "hono";
import pMap from "p-map";
import { z } from "zod";
import { gateSchema } from "../../gate/gate.ts";
import { monitorGate } from "../../grade/monitor-gate.ts";
import { takeOver, takeOverRequestSchema } from "../../grade/take-over.ts";
import type { Env } from "../../host/services.ts";
import { freeze, freezeRequestSchema } from "../../monitor/freeze.ts";
import { readableMonitors } from "../../monitor/monitor.ts";
import { removeMonitor } from "../../monitor/remove.ts";
import {
  type CheckStatus,
  checkStatus,
  checkStatusSchema,
  monitorDetail,
  monitorDetailSchema,
  monitorSummarySchema,
  summariseMonitor,
} from "../../monitor/status.ts";
import { dueSchema, runDue } from "../../monitor/timer.ts";
import { idSchema } from "../../store/ids.ts";
import { type Accepted, accepted, body, deleted, followAt, json, pageOf, pageQuery, route, router } from "../route.ts";

export const nameParam = z.object({ name: idSchema });
export const check = checkStatusSchema.meta({ id: "Check" });

export const answerWithCheck = async (c: Context<Env>, monitor: string, id: string): Promise<Accepted<CheckStatus>> =>
  c.json(await checkStatus(c.env.host, monitor, id), 202, followAt(`/monitors/${monitor}/checks/${id}`));

export const monitorRoutes = router()
  .openapi(
    route({
      operationId: "freeze",
      summary: "Freeze a judge as a monitor, and start measuring its baseline.",
      method: "post",
      path: "/monitors",
      request: { body: body(freezeRequestSchema) },
      responses: accepted(check),
    }),
    async (c) => {
      const request = c.req.valid("json");
      return answerWithCheck(c, request.name, await freeze(c.env.host, request));
    },
  )
  .openapi(
    route({
      operationId: "takeOver",
      summary: "Put a judge that holds a PASS behind a monitor's name, and start measuring its baseline.",
      method: "post",
      path: "/monitors/{name}/successors",
      request: { params: nameParam, body: body(takeOverRequestSchema) },
      responses: accepted(check),
    }),
    async (c) => {
      const { name } = c.req.valid("param");
      return answerWithCheck(c, name, await takeOver(c.env.host, name, c.req.valid("json")));
    },
  )
  .openapi(
    route({
      operationId: "listMonitors",
      summary: "List monitors.",
      method: "get",
      path: "/monitors",
      request: { query: pageQuery },
      responses: { 200: json("A page.", pageOf(monitorSummarySchema)) },
    }),
    async (c) => {
      const { host } = c.env;
      const { after, limit } = c.req.valid("query");
      const rest = (await readableMonitors(host.store)).items.filter(({ frozen }) => !after || frozen.name < after);
      const items = await pMap(rest.slice(0, limit), (monitor) => summariseMonitor(host, monitor), { concurrency: 8 });
      return c.json({ items, next: rest.length > limit ? (items.at(-1)?.name ?? null) : null }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getMonitor",
      summary: "A monitor, its baselines and its spot checks.",
      method: "get",
      path: "/monitors/{name}",
      request: { params: nameParam },
      responses: { 200: json("The monitor.", monitorDetailSchema) },
    }),
    async (c) => c.json(await monitorDetail(c.env.host, c.req.valid("param").name), 200),
  )
  .openapi(
    route({
      operationId: "getMonitorGate",
      summary: "Whether the gate of a monitor's judge is open, so that the monitor gives verdicts.",
      method: "get",
      path: "/monitors/{name}/gate",
      request: { params: nameParam },
      responses: { 200: json("The gate.", gateSchema.pick({ open: true, reason: true })) },
    }),
    async (c) => c.json(await monitorGate(c.env.host, c.req.valid("param").name), 200),
  )
  .openapi(
    route({
      operationId: "deleteMonitor",
      summary: "Delete a monitor with its checks, their runs and their history.",
      method: "delete",
      path: "/monitors/{name}",
      request: { params: nameParam },
      responses: deleted,
    }),
    async (c) => {
      await removeMonitor(c.env.host, c.req.valid("param").name);
      return c.body(null, 204);
    },
  )
  .openapi(
    route({
      operationId: "runDue",
      summary: "Do now what the timer does.",
      method: "post",
      path: "/due",
      responses: { 200: json("What was done for each monitor.", dueSchema) },
    }),
    async (c) => c.json(await runDue(c.env.host), 200),
  );
