import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request as forward, type IncomingMessage, type RequestListener } from "node:http";
import type { LoadedFunction, TypedData } from "./app.ts";

export interface Front {
  functions: LoadedFunction[];
  origin: string;
  /** Where the app takes the requests whose bodies are streamed to it. */
  streams: URL;
  routePrefix: string;
  key: string;
  durableClient: TypedData;
}

type Reply = { status: number } | IncomingMessage;

const ADMIN_ROUTE = /^\/admin\/functions\/([^/]+)$/;

/** Handles literal segments, `{name}` and a closing `{*name}`. */
function routePattern(template: string): RegExp {
  const segments = template.split("/").filter(Boolean);
  const parts = segments.map((segment) => {
    const [, rest, name] = /^\{(\*?)(\w+)\}$/.exec(segment) ?? [];
    if (!name) return `/${segment.replace(/\W/g, "\\$&")}`;
    return rest ? `(?:/(?<${name}>.*))?` : `/(?<${name}>[^/]+)`;
  });
  return new RegExp(`^${parts.join("")}/?$`, "i");
}

/** Stands in for the Functions host's HTTP side: routes, the function key, and firing a timer by hand. */
export function httpFront({ functions, origin, streams, routePrefix, key, durableClient }: Front): RequestListener {
  const withTrigger = (type: string) => functions.filter(({ trigger }) => trigger.type === type);
  const routes = withTrigger("httpTrigger").map((target) => ({
    target,
    pattern: routePattern(`${routePrefix}/${target.trigger.route ?? target.name}`),
  }));

  function fireTimer(name: string): Reply {
    const timer = withTrigger("timerTrigger").find((candidate) => candidate.name === name);
    if (!timer) return { status: 404 };
    const timerTrigger = { json: JSON.stringify({ Schedule: { AdjustForDST: true }, IsPastDue: false }) };
    // The Functions host also answers without waiting for the function.
    timer.invoke({ timerTrigger, durableClient }).catch(console.error);
    return { status: 202 };
  }

  /** As the Functions host does: the request goes over HTTP, and the invocation names it by an id. */
  async function invokeWith(target: LoadedFunction, request: IncomingMessage): Promise<IncomingMessage> {
    const id = randomUUID();
    const added = { "x-ms-invocation-id": id, "x-forwarded-host": new URL(origin).host, "x-forwarded-proto": "http" };
    const options = {
      path: request.url,
      method: request.method,
      headers: { ...request.headers, ...added },
      agent: false,
    };
    const answered = once(request.pipe(forward(streams, options)), "response");
    const headers = { json: JSON.stringify(request.headers) };
    const [[response]] = await Promise.all([answered, target.invoke({ httpTrigger: {}, headers, durableClient }, id)]);
    return response;
  }

  async function reply(request: IncomingMessage): Promise<Reply> {
    const url = new URL(`${origin}${request.url}`);
    const method = request.method ?? "";
    const hasKey = request.headers["x-functions-key"] === key;
    const timerName = ADMIN_ROUTE.exec(url.pathname)?.[1];
    if (timerName && method === "POST") return hasKey ? fireTimer(timerName) : { status: 401 };

    for (const { target, pattern } of routes) {
      if (!pattern.test(url.pathname) || target.trigger.methods?.includes(method) === false) continue;
      // A function's own key opens that function alone.
      const ownKey = process.env[`JUDGEPROOF_${target.name.toUpperCase()}_KEY`];
      const hasOwnKey = Boolean(ownKey) && request.headers["x-functions-key"] === ownKey;
      if (target.trigger.authLevel !== "anonymous" && !hasKey && !hasOwnKey) return { status: 401 };
      return invokeWith(target, request);
    }
    return { status: 404 };
  }

  return async (request, response) => {
    const answer = await reply(request).catch((error): Reply => {
      console.error(error);
      return { status: 500 };
    });
    if ("status" in answer) return void response.writeHead(answer.status).end();
    const { connection, ...headers } = answer.headers;
    answer.pipe(response.writeHead(answer.statusCode ?? 500, headers));
  };
}
