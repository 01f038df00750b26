import pRetry from "p-retry";
import type { Problem } from "../base/refusal.ts";
import { Refusal } from "../base/refusal.ts";
import { isSafeUrl } from "../base/settings.ts";
import type { ProblemDetails } from "../web/problem.ts";

/** An answer of the API that is not a success. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  readonly problems: Problem[];

  constructor(status: number, detail: string, problems: Problem[] = []) {
    super(detail);
    this.status = status;
    this.problems = problems;
  }
}

export interface ClientOptions {
  /** The app's origin, without `/api`. */
  url: string;
  /** The function key. */
  key: string;
  fetch?: (request: Request) => Response | Promise<Response>;
}

/** The Functions host answers some requests itself, and not in the API's format. */
async function errorOf(response: Response): Promise<ApiError> {
  const { status, headers } = response;
  if (headers.get("content-type") === "application/problem+json") {
    const { detail, errors } = (await response.json()) as ProblemDetails;
    return new ApiError(status, detail, errors);
  }
  if (status !== 401) return new ApiError(status, `The app answered HTTP ${status}.`);
  return new ApiError(status, "The app refused the function key. A route's own key opens only that route.");
}

/** `fetch` for the API: it adds the key, throws a refusal as an `ApiError`, and retries what is safe to retry. */
export function apiFetch({ url, key, fetch = globalThis.fetch }: ClientOptions): typeof globalThis.fetch {
  if (!isSafeUrl(url)) throw new Refusal("invalid", "The app's URL must be https (plain http works on loopback only).");
  return (address, init = {}) => {
    const headers = new Headers(init.headers);
    headers.set("x-functions-key", key.trim());
    const send = async (): Promise<Response> => {
      // A redirect would carry the key to another host.
      const response = await fetch(new Request(address, { ...init, headers, redirect: "manual" }));
      if (!response.ok) throw await errorOf(response);
      return response;
    };
    // Retries let a wait for a long run survive a restart of the app. Only reads and keyed requests are safe to repeat.
    return pRetry(send, {
      retries: init.method === "GET" || headers.has("idempotency-key") ? 5 : 0,
      minTimeout: 250,
      shouldRetry: ({ error }) => !(error instanceof ApiError) || [429, 500, 502, 503].includes(error.status),
    });
  };
}
