import { STATUS_CODES } from "node:http";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { type Problem, Refusal, type RefusalKind } from "../base/refusal.ts";
import { problemsOf } from "../base/schema-problems.ts";
import type { Log } from "../host/services.ts";

/** RFC 9457. */
export const problemSchema = z.object({
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z.array(z.object({ field: z.string(), message: z.string() })),
});
export type ProblemDetails = z.infer<typeof problemSchema>;

const STATUSES: Record<RefusalKind, number> = { invalid: 400, "not-found": 404, conflict: 409, "too-large": 413 };

export function problem(status: number, detail: string, errors: Problem[] = []): Response {
  const body: ProblemDetails = { title: STATUS_CODES[status] ?? "Error", status, detail, errors };
  return new Response(JSON.stringify(body), { status, headers: { "content-type": "application/problem+json" } });
}

export function problemFor(error: Error, log: Log): Response {
  if (error instanceof Refusal) return problem(STATUSES[error.kind], error.message, error.problems);
  if (error instanceof HTTPException) return problem(error.status, error.message);
  log("error", "request failed", { failure: error.message });
  return problem(500, error.message);
}

export const invalidRequest = (error: z.ZodError): Refusal =>
  new Refusal("invalid", "The request is not valid.", problemsOf(error));
