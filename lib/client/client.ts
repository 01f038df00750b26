import { setTimeout as sleep } from "node:timers/promises";
import { type ClientResponse, hc } from "hono/client";
import type { z } from "zod";
import type { Comparison } from "../analysis/schema/comparison.ts";
import type { GradedRow, Grading, GradingComparison } from "../analysis/schema/grading.ts";
import type { Report } from "../analysis/schema/report.ts";
import type { Api } from "../api/app.ts";
import type { Diagnosis } from "../api/doctor.ts";
import type { gateQuestionSchema } from "../api/routes/gate.ts";
import type { exportOptionsSchema } from "../bundle/export-bundle.ts";
import type { DatasetOptions } from "../dataset/dataset.ts";
import type { Mapping } from "../dataset/layouts/find-mapping.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { DatasetFile } from "../dataset/table.ts";
import type { Gate, gateRequestSchema } from "../gate/gate.ts";
import type { MonitorGate } from "../grade/monitor-gate.ts";
import type { OneVerdict, VerdictRequest } from "../grade/one-verdict.ts";
import type { GradingPlan } from "../grade/plan.ts";
import type { gradingRequestSchema } from "../grade/start.ts";
import type { TakeOverRequest } from "../grade/take-over.ts";
import type { Link } from "../host/links.ts";
import type { Budget, Deployment } from "../model/deployment.ts";
import type { freezeRequestSchema } from "../monitor/freeze.ts";
import type { Check } from "../monitor/monitor.ts";
import type { Readings, SpotCheck, SpotCheckTally } from "../monitor/spot-check.ts";
import type { CheckStatus, MonitorDetail, MonitorSummary } from "../monitor/status.ts";
import type { Due } from "../monitor/timer.ts";
import type { DeliveryState } from "../notify/outbox.ts";
import type { CompareRequest } from "../qualify/compare.ts";
import type { confirmRequestSchema } from "../qualify/confirm.ts";
import type { controlRequestSchema } from "../qualify/controls.ts";
import type { improveRequestSchema } from "../qualify/improve/lifecycle.ts";
import type { ImprovementStatus, ImprovementSummary } from "../qualify/improve/status.ts";
import type { Plan } from "../qualify/plan.ts";
import type { FirstRequest, QualifiedRequest } from "../qualify/requests.ts";
import type { runRequestSchema } from "../qualify/start.ts";
import type { RoundLinks, Settlement } from "../rounds/manage.ts";
import type { labellingRequestSchema, Sharing } from "../rounds/open.ts";
import type { reviewRequestSchema } from "../rounds/review.ts";
import type { RoundStatus, RoundSummary } from "../rounds/status.ts";
import type { RunStatus, RunSummary } from "../run/status.ts";
import type { SpecInput } from "../spec/spec.ts";
import type { Page } from "../store/collection.ts";
import type { ReportFormat } from "../web/render-report.ts";
import { apiFetch, type ClientOptions } from "./transport.ts";

/** The body of a route's success. Every other answer has been thrown by then. */
type Success<Answer> = Answer extends ClientResponse<infer Body, 200 | 201 | 202, "json"> ? Body : never;

const json = async <Answer extends ClientResponse<unknown>>(answer: Promise<Answer>): Promise<Success<Answer>> =>
  (await answer).json() as Promise<Success<Answer>>;

const bytes = async (answer: Promise<ClientResponse<unknown>>): Promise<Uint8Array> =>
  new Uint8Array(await (await answer).arrayBuffer());

/** Encodes a path's parameters, which Hono's client does not do. */
function path<Params extends Record<string, string>>(params: Params): { param: Params } {
  const encoded = Object.entries(params).map(([name, value]) => [name, encodeURIComponent(value)]);
  return { param: Object.fromEntries(encoded) };
}

/** Reads page after page of a list, until it ends or there are `most` items. */
async function allPages<Item>(
  page: (request: { query: { after?: string; limit: number } }) => Promise<Page<Item>>,
  most = Number.POSITIVE_INFINITY,
): Promise<Item[]> {
  const items: Item[] = [];
  for (let after: string | undefined | null; after !== null && items.length < most; ) {
    const next: Page<Item> = await page({ query: { after, limit: Math.min(200, most - items.length) } });
    items.push(...next.items);
    after = next.next;
  }
  return items;
}

const keyed = (idempotencyKey: string | undefined): { "idempotency-key"?: string } =>
  idempotencyKey ? { "idempotency-key": idempotencyKey } : {};

function* parsedLines<Item>(jsonLines: Buffer): Generator<Item> {
  let start = 0;
  for (let end = jsonLines.indexOf("\n"); end >= 0; end = jsonLines.indexOf("\n", start)) {
    yield JSON.parse(jsonLines.toString("utf8", start, end));
    start = end + 1;
  }
}

function uploadOf(files: DatasetFile[]): RequestInit {
  const [only] = files;
  if (only && files.length === 1) {
    // As a stream, since a request would otherwise copy what may be a hundred megabytes.
    const headers = { "content-type": "application/octet-stream", "content-length": String(only.bytes.length) };
    return { body: ReadableStream.from([only.bytes]), duplex: "half", headers };
  }
  const body = new FormData();
  for (const { name, bytes } of files) body.append("file", new Blob([bytes]), name);
  return { body };
}

/** The HTTP API, typed by its routes. A refusal is thrown as an `ApiError`. */
export class Client {
  readonly #root: ReturnType<typeof hc<Api>>;
  readonly #api: ReturnType<typeof hc<Api>>["api"];
  readonly #pollMs: number;

  constructor(options: ClientOptions & { pollMs?: number }) {
    const fetch = apiFetch(options);
    this.#root = hc<Api>(new URL(options.url).origin, { fetch });
    this.#api = this.#root.api;
    this.#pollMs = options.pollMs ?? 500;
  }

  uploadDataset(files: DatasetFile[], options: DatasetOptions = {}, like?: string): Promise<Dataset> {
    const query = { name: files[0]?.name, options: JSON.stringify(options), like };
    return json(this.#api.datasets.$post({ query }, { init: uploadOf(files) }));
  }

  findMapping(files: DatasetFile[], options: DatasetOptions = {}): Promise<Mapping> {
    const query = { name: files[0]?.name, options: JSON.stringify(options) };
    return json(this.#api.mappings.$post({ query }, { init: uploadOf(files) }));
  }

  dataset = (id: string): Promise<Dataset> => json(this.#api.datasets[":id"].$get(path({ id })));

  datasets = (): Promise<Dataset[]> => allPages((page) => json(this.#api.datasets.$get(page)));

  async starterSpec(id: string, file: string, deployments: string[]): Promise<string> {
    const query = { path: file, deployments: deployments.join(",") };
    return (await this.#api.datasets[":id"]["starter-spec"].$get({ ...path({ id }), query })).text();
  }

  specSchema = (): Promise<object> => json(this.#api["spec.schema.json"].$get());

  plan = (spec: SpecInput, options: { reuse?: string } = {}): Promise<Plan> =>
    json(this.#api.plans.$post({ json: { spec, ...options } }));

  suggestedHoldout = async (spec: SpecInput): Promise<number | null> =>
    (await json(this.#api.plans.holdout.$post({ json: { spec } }))).holdout;

  firstRequests = (spec: SpecInput): Promise<FirstRequest[]> =>
    json(this.#api.plans.requests.$post({ json: { spec } }));

  qualifiedRequest = (id: string, judge: string): Promise<QualifiedRequest> =>
    json(this.#api.runs[":id"].request.$get({ ...path({ id }), query: { judge } }));

  startRun = (request: z.input<typeof runRequestSchema>, idempotencyKey?: string): Promise<RunStatus> =>
    json(this.#api.runs.$post({ json: request, header: keyed(idempotencyKey) }));

  startControl = (id: string, request: z.input<typeof controlRequestSchema>): Promise<RunStatus> =>
    json(this.#api.runs[":id"].controls.$post({ ...path({ id }), json: request, header: {} }));

  confirm = (id: string, request: z.input<typeof confirmRequestSchema>, idempotencyKey?: string): Promise<RunStatus> =>
    json(this.#api.runs[":id"].confirmations.$post({ ...path({ id }), json: request, header: keyed(idempotencyKey) }));

  improve = (
    id: string,
    request: z.input<typeof improveRequestSchema>,
    idempotencyKey?: string,
  ): Promise<ImprovementStatus> =>
    json(this.#api.runs[":id"].improvements.$post({ ...path({ id }), json: request, header: keyed(idempotencyKey) }));

  improvements = (): Promise<ImprovementSummary[]> => allPages((page) => json(this.#api.improvements.$get(page)));

  cancelImprovement = (id: string): Promise<ImprovementStatus> =>
    json(this.#api.improvements[":id"].cancel.$post(path({ id })));

  resumeImprovement = (id: string, budget?: Budget): Promise<ImprovementStatus> =>
    json(this.#api.improvements[":id"].resume.$post({ ...path({ id }), json: { budget } }));

  waitForImprovement = (id: string, onProgress?: (status: ImprovementStatus) => void): Promise<ImprovementStatus> =>
    this.#poll(() => json(this.#api.improvements[":id"].$get(path({ id }))), onProgress);

  runs = (limit?: number): Promise<RunSummary[]> => allPages((page) => json(this.#api.runs.$get(page)), limit);

  run = (id: string): Promise<RunStatus> => json(this.#api.runs[":id"].$get(path({ id })));

  cancel = (id: string): Promise<RunStatus> => json(this.#api.runs[":id"].cancel.$post(path({ id })));

  resume = (id: string, budget?: Budget): Promise<RunStatus> =>
    json(this.#api.runs[":id"].resume.$post({ ...path({ id }), json: { budget } }));

  waitForRun = (id: string, onProgress?: (status: RunStatus) => void): Promise<RunStatus> =>
    this.#poll(() => this.run(id), onProgress);

  report = async (id: string): Promise<Report> =>
    JSON.parse(Buffer.from(await this.renderedReport(id, "json")).toString());

  renderedReport = (id: string, format: ReportFormat): Promise<Uint8Array> =>
    bytes(this.#api.runs[":id"].report.$get({ ...path({ id }), query: { format } }));

  exportRun = (id: string, options: z.input<typeof exportOptionsSchema> = {}): Promise<Uint8Array> =>
    bytes(this.#api.runs[":id"].export.$post({ ...path({ id }), json: options }));

  compare = (request: CompareRequest): Promise<Comparison> => json(this.#api.comparisons.$post({ json: request }));

  gate = (request: z.input<typeof gateRequestSchema>): Promise<Gate> => json(this.#api.gate.$post({ json: request }));

  /** Needs only the gate's own key. The dataset's files are sent along, and not stored. */
  gateOnFiles(question: z.input<typeof gateQuestionSchema>, files: DatasetFile[]): Promise<Gate> {
    const file = files.map(({ name, bytes }) => new File([bytes], name));
    return json(this.#root.gate.$post({ form: { question: JSON.stringify(question), file } }));
  }

  openRound = (request: z.input<typeof labellingRequestSchema>): Promise<RoundStatus> =>
    json(this.#api.rounds.$post({ json: request }));

  openReview = (id: string, request: z.input<typeof reviewRequestSchema>): Promise<RoundStatus> =>
    json(this.#api.runs[":id"].reviews.$post({ ...path({ id }), json: request }));

  openAudit = (id: string, sharing: Sharing): Promise<RoundStatus> =>
    json(this.#api.gradings[":id"].audits.$post({ ...path({ id }), json: sharing }));

  rounds = (): Promise<RoundSummary[]> => allPages((page) => json(this.#api.rounds.$get(page)));

  round = (id: string): Promise<RoundStatus> => json(this.#api.rounds[":id"].$get(path({ id })));

  roundLinks = (id: string, hours?: number): Promise<RoundLinks> =>
    json(this.#api.rounds[":id"].links.$post({ ...path({ id }), json: { hours } }));

  async revokeLinks(id: string, rater: string): Promise<void> {
    await this.#api.rounds[":id"].links.$delete({ ...path({ id }), query: { rater } });
  }

  settle = (id: string, settlement: Settlement): Promise<RoundStatus> =>
    json(this.#api.rounds[":id"].settlements.$post({ ...path({ id }), json: settlement }));

  roundVersion = (id: string): Promise<Dataset> => json(this.#api.rounds[":id"].versions.$post(path({ id })));

  roundFile = (id: string): Promise<Uint8Array> => bytes(this.#api.rounds[":id"].file.$get(path({ id })));

  planGrading = (request: z.input<typeof gradingRequestSchema>): Promise<GradingPlan> =>
    json(this.#api.plans.grading.$post({ json: request }));

  /** A grading is a run, so `waitForRun`, `cancel` and `resume` take its id. */
  startGrading = (request: z.input<typeof gradingRequestSchema>, idempotencyKey?: string): Promise<RunStatus> =>
    json(this.#api.gradings.$post({ json: request, header: keyed(idempotencyKey) }));

  grading = (id: string): Promise<Grading> => json(this.#api.gradings[":id"].$get(path({ id })));

  /** Each row is parsed as it is reached, since there may be 200,000. */
  async gradedRows(id: string): Promise<Iterable<GradedRow>> {
    const answer = await this.#api.gradings[":id"].rows.$get(path({ id }));
    return parsedLines(Buffer.from(await answer.arrayBuffer()));
  }

  compareGradings = (before: string, after: string): Promise<GradingComparison> =>
    json(this.#api.comparisons.gradings.$post({ json: { before, after } }));

  /** Needs only the verdict route's own key. */
  verdict = (monitor: string, unit: VerdictRequest["unit"]): Promise<OneVerdict> =>
    json(this.#root.verdict.$post({ json: { monitor, unit } }));

  freeze = (request: z.input<typeof freezeRequestSchema>): Promise<CheckStatus> =>
    json(this.#api.monitors.$post({ json: request }));

  takeOver = (name: string, request: TakeOverRequest): Promise<CheckStatus> =>
    json(this.#api.monitors[":name"].successors.$post({ ...path({ name }), json: request }));

  monitors = (): Promise<MonitorSummary[]> => allPages((page) => json(this.#api.monitors.$get(page)));

  monitor = (name: string): Promise<MonitorDetail> => json(this.#api.monitors[":name"].$get(path({ name })));

  monitorGate = (name: string): Promise<MonitorGate> => json(this.#api.monitors[":name"].gate.$get(path({ name })));

  checks = (name: string, limit?: number): Promise<Check[]> =>
    allPages((page) => json(this.#api.monitors[":name"].checks.$get({ ...path({ name }), ...page })), limit);

  startCheck = (name: string, rubric?: string, budget?: Budget): Promise<CheckStatus> =>
    json(this.#api.monitors[":name"].checks.$post({ ...path({ name }), json: { rubric, budget } }));

  rebaseline = (name: string, reason: string, budget?: Budget): Promise<CheckStatus> =>
    json(this.#api.monitors[":name"].baselines.$post({ ...path({ name }), json: { reason, budget } }));

  waitForCheck = ({ monitor: name, id }: { monitor: string; id: string }): Promise<CheckStatus> =>
    this.#poll(() => json(this.#api.monitors[":name"].checks[":id"].$get(path({ name, id }))));

  spotChecks = (name: string, limit?: number): Promise<SpotCheckTally[]> =>
    allPages((page) => json(this.#api.monitors[":name"]["spot-checks"].$get({ ...path({ name }), ...page })), limit);

  drawSpotCheck = (name: string): Promise<SpotCheck> =>
    json(this.#api.monitors[":name"]["spot-checks"].$post(path({ name })));

  recordReadings = (name: string, id: string, readings: Readings): Promise<SpotCheck> =>
    json(this.#api.monitors[":name"]["spot-checks"][":id"].$patch({ ...path({ name, id }), json: readings }));

  runDue = (): Promise<Due> => json(this.#api.due.$post());

  link = (page: string, hours?: number): Promise<Link> => json(this.#api.links.$post({ json: { page, hours } }));

  diagnose = (deployments: Deployment[] = []): Promise<Diagnosis> =>
    json(this.#api.doctor.$post({ json: { deployments } }));

  sendTestAlarm = (): Promise<DeliveryState[]> => json(this.#api["test-alarm"].$post());

  async delete(kind: "dataset" | "run" | "round" | "monitor", id: string): Promise<void> {
    if (kind === "monitor") await this.#api.monitors[":name"].$delete(path({ name: id }));
    else await this.#api[`${kind}s`][":id"].$delete(path({ id }));
  }

  async #poll<Work extends { status: string }>(
    read: () => Promise<Work>,
    onProgress?: (work: Work) => void,
  ): Promise<Work> {
    for (;;) {
      const work = await read();
      onProgress?.(work);
      if (work.status !== "running" && work.status !== "cancelling") return work;
      await sleep(this.#pollMs);
    }
  }
}
