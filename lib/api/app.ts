import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LIMITS, MB } from "../base/limits.ts";
import { VERSION } from "../base/version.ts";
import { problem, problemFor } from "../web/problem.ts";
import { router } from "./route.ts";
import { checkRoutes } from "./routes/checks.ts";
import { datasetRoutes } from "./routes/datasets.ts";
import { gateRoute } from "./routes/gate.ts";
import { gradingRoutes, verdictRoute } from "./routes/gradings.ts";
import { improvementRoutes } from "./routes/improvements.ts";
import { monitorRoutes } from "./routes/monitors.ts";
import { operatorRoutes } from "./routes/operator.ts";
import { resultRoutes } from "./routes/results.ts";
import { roundRoutes } from "./routes/rounds.ts";
import { runRoutes } from "./routes/runs.ts";

const TAKES_FILES = /^\/(api\/datasets|api\/mappings|api\/verifications|gate)$/;

const atMost = (maxSize: number): MiddlewareHandler =>
  bodyLimit({ maxSize, onError: () => problem(413, `The request is over ${maxSize / MB} MB.`) });

/** It checks no key: whoever mounts it does. In Azure that is the Functions host. */
export const api = router();

api.use((c, next) => atMost(TAKES_FILES.test(c.req.path) ? LIMITS.datasetBytes : LIMITS.specBytes)(c, next));
const routes = api
  .route("/api", datasetRoutes)
  .route("/api", runRoutes)
  .route("/api", resultRoutes)
  .route("/api", improvementRoutes)
  .route("/api", roundRoutes)
  .route("/api", monitorRoutes)
  .route("/api", checkRoutes)
  .route("/api", operatorRoutes)
  .route("/api", gradingRoutes)
  .route("/", verdictRoute)
  .route("/", gateRoute);
/** The client's paths, requests and results are checked against this. */
export type Api = typeof routes;

api.onError((error, c) => problemFor(error, c.env.host.log));
api.notFound(() => problem(404, "There is no such route. GET /api/openapi.json lists them."));

api.openAPIRegistry.registerComponent("securitySchemes", "functionKey", {
  type: "apiKey",
  in: "header",
  name: "x-functions-key",
});
api.doc31("/api/openapi.json", {
  openapi: "3.1.0",
  info: { title: "judgeproof", version: VERSION, description: "Qualify LLM judges, and watch them for drift." },
  security: [{ functionKey: [] }],
});
