import { app, type HttpHandler, type HttpResponseInit } from "@azure/functions";
import * as df from "durable-functions";
import { api } from "../lib/api/app.ts";
import { OWN_KEY_ROUTES, ownKeyRouteAt } from "../lib/api/own-keys.ts";
import { site } from "../lib/web/pages.tsx";
import { hostFor } from "./host.ts";

// The host then hands a body over as it arrives, which needs far less memory and also takes chunked bodies.
app.setup({ enableHttpStream: true });

async function toAzure(response: Response): Promise<HttpResponseInit> {
  const body = response.body ? Buffer.from(await response.arrayBuffer()) : undefined;
  return { status: response.status, headers: [...response.headers], body };
}

function mount(routes: Pick<typeof site, "fetch">): HttpHandler {
  return async (request, context) => {
    const { url, method, headers, body } = request;
    const response = await routes.fetch(new Request(url, { method, headers: [...headers], body, duplex: "half" }), {
      host: await hostFor(context),
    });
    return toAzure(response);
  };
}

app.http("api", {
  route: "api/{*path}",
  methods: ["GET", "POST", "PATCH", "DELETE"],
  authLevel: "function",
  extraInputs: [df.input.durableClient()],
  handler: mount(api),
});

// The host makes a key for each function, which opens that function alone.
for (const name of OWN_KEY_ROUTES) {
  app.http(name, {
    route: name,
    methods: ["POST"],
    authLevel: "function",
    extraInputs: [df.input.durableClient()],
    // The path is checked again, so that an oddly spelt one cannot take this key to another route.
    handler: (request, context) =>
      ownKeyRouteAt(new URL(request.url).pathname) === name ? mount(api)(request, context) : { status: 404 },
  });
}

// A browser cannot send the function key. Each page checks its own signed link instead.
app.http("pages", {
  route: "view/{*path}",
  methods: ["GET", "POST"],
  authLevel: "anonymous",
  extraInputs: [df.input.durableClient()],
  handler: mount(site),
});
