import { type Context, Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { withPresentHeadline } from "../grade/result.ts";
import { HOME } from "../host/linked-pages.ts";
import type { Env } from "../host/services.ts";
import { type Run, runsIn } from "../run/run.ts";
import { isUnderWay, statusOf } from "../run/status.ts";
import { CheckPage } from "./check.tsx";
import { HomePage } from "./home.tsx";
import { labellingPages } from "./labelling/routes.tsx";
import { MonitorPage } from "./monitor.tsx";
import { MonitorsPage } from "./monitors.tsx";
import { problemFor } from "./problem.ts";
import { ExpiredPage, FailurePage, ForbiddenPage, GonePage } from "./refused.tsx";
import { renderReport } from "./render-report.ts";
import { idIn, type PageEnv, queryOf } from "./request.ts";
import { REFRESH_SECONDS, RunPage } from "./run.tsx";
import { RunsPage } from "./runs.tsx";
import { admit } from "./visit.ts";

const MOUNT = "/view/";

/** The anonymous trigger serves these, so nothing is read for a request until its link has been checked. */
export const pages = new Hono<PageEnv>();

pages.use(
  secureHeaders({
    // The address holds the token.
    referrerPolicy: "no-referrer",
    xFrameOptions: "DENY",
    // This header would force HTTPS on the operator's whole domain.
    strictTransportSecurity: false,
    // The rest of the policy names each page's own script, so `Page` puts it in the document. This rule cannot go
    // there.
    contentSecurityPolicy: { frameAncestors: ["'none'"] },
  }),
);

pages.use(async (c, next) => {
  c.header("Cache-Control", "no-store");
  const page = c.req.path.slice(MOUNT.length);
  const visit = await admit(c.env.host, page, c.req.query("token"));
  if (visit === "no-link") return c.html(<ForbiddenPage />, 403);
  if (visit === "expired") return c.html(<ExpiredPage page={page} posted={c.req.method === "POST"} />, 403);
  if (visit === "gone") return c.html(<GonePage />, 410);
  c.set("visit", visit);
  return next();
});

pages.onError((error, c) => {
  const { status } = problemFor(error, c.env.host.log);
  return c.html(<FailurePage status={status} error={error} />, status as ContentfulStatusCode);
});

pages.get(`/${HOME}`, (c) => c.html(<HomePage visit={c.var.visit} />));

pages.get("/runs", (c) => c.html(<RunsPage visit={c.var.visit} list={queryOf(c).list} after={queryOf(c).after} />));

async function runPage(c: Context<PageEnv>, stored: Run, inPlaceOfReport = false): Promise<Response> {
  const run = await statusOf(c.env.host, await withPresentHeadline(c.env.host.store, stored));
  const live = isUnderWay(run) && c.req.query("refresh") !== "off";
  if (live) c.header("Refresh", String(REFRESH_SECONDS));
  return c.html(<RunPage visit={c.var.visit} run={run} live={live} inPlaceOfReport={inPlaceOfReport} />);
}

pages.get("/runs/:id", async (c) => runPage(c, await runsIn(c.env.host.store).get(idIn(c, "id"))));

pages.get("/runs/:id/report", async (c) => {
  const { host } = c.env;
  const run = await runsIn(host.store).get(idIn(c, "id"));
  return run.result ? c.html(await renderReport(host, run.id, "html")) : runPage(c, run, true);
});

pages.get("/monitors", (c) => c.html(<MonitorsPage visit={c.var.visit} />));

pages.get("/monitors/:name", (c) =>
  c.html(<MonitorPage visit={c.var.visit} name={idIn(c, "name")} after={queryOf(c).after} />),
);

pages.get("/monitors/:name/checks/:id", (c) =>
  c.html(<CheckPage visit={c.var.visit} name={idIn(c, "name")} id={idIn(c, "id")} from={queryOf(c).from} />),
);

pages.route("/", labellingPages);

/** An app of its own, so that no path that reaches the anonymous trigger can lead to the API. */
export const site = new Hono<Env>().route("/view", pages);

site.notFound((c) => c.html(<ForbiddenPage />, 403));
