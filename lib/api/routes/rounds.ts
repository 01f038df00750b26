import pMap from "p-map";
import { z } from "zod";
import { datasetSchema } from "../../dataset/stored.ts";
import { openAudit } from "../../grade/audit.ts";
import { nameSchema } from "../../judge/judge.ts";
import {
  linksTo,
  revokeLinks,
  roundLinksRequestSchema,
  roundLinksSchema,
  settle,
  settlementSchema,
} from "../../rounds/manage.ts";
import { labellingRequestSchema, openLabelling, sharingSchema } from "../../rounds/open.ts";
import { openReview, reviewRequestSchema } from "../../rounds/review.ts";
import { roundsIn } from "../../rounds/round.ts";
import { roundStatus, roundStatusSchema, roundSummarySchema, summariseRound } from "../../rounds/status.ts";
import { saveVersion, versionOf } from "../../rounds/version.ts";
import { fileOfVersion } from "../../rounds/version-file.ts";
import { body, deleted, idParam, json, pageOf, pageQuery, route, router } from "../route.ts";

const round = json("The round.", roundStatusSchema.meta({ id: "Round" }));

export const roundRoutes = router()
  .openapi(
    route({
      operationId: "openRound",
      summary: "Open a round in which people label a dataset's units.",
      method: "post",
      path: "/rounds",
      request: { body: body(labellingRequestSchema) },
      responses: { 201: round },
    }),
    async (c) => c.json(await roundStatus(c.env.host.store, await openLabelling(c.env.host, c.req.valid("json"))), 201),
  )
  .openapi(
    route({
      operationId: "openReview",
      summary: "Open a round on the units that a run's judges disputed, mixed with as many others.",
      method: "post",
      path: "/runs/{id}/reviews",
      request: { params: idParam, body: body(reviewRequestSchema) },
      responses: { 201: round },
    }),
    async (c) => {
      const opened = await openReview(c.env.host, c.req.valid("param").id, c.req.valid("json"));
      return c.json(await roundStatus(c.env.host.store, opened), 201);
    },
  )
  .openapi(
    route({
      operationId: "openAudit",
      summary: "Open a round on a random sample of a grading's rows. By default each rater gets 100 of their own.",
      method: "post",
      path: "/gradings/{id}/audits",
      request: { params: idParam, body: body(sharingSchema) },
      responses: { 201: round },
    }),
    async (c) => {
      const opened = await openAudit(c.env.host, c.req.valid("param").id, c.req.valid("json"));
      return c.json(await roundStatus(c.env.host.store, opened), 201);
    },
  )
  .openapi(
    route({
      operationId: "listRounds",
      summary: "List rounds, newest first.",
      method: "get",
      path: "/rounds",
      request: { query: pageQuery },
      responses: { 200: json("A page.", pageOf(roundSummarySchema)) },
    }),
    async (c) => {
      const { store } = c.env.host;
      const { items, next } = await roundsIn(store).page(c.req.valid("query"));
      return c.json({ items: await pMap(items, (one) => summariseRound(store, one), { concurrency: 4 }), next }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getRound",
      summary: "A round's progress, its raters' agreement, and the units to settle.",
      method: "get",
      path: "/rounds/{id}",
      request: { params: idParam },
      responses: { 200: round },
    }),
    async (c) => {
      const { store } = c.env.host;
      return c.json(await roundStatus(store, await roundsIn(store).get(c.req.valid("param").id)), 200);
    },
  )
  .openapi(
    route({
      operationId: "createRoundLinks",
      summary: "A link for each rater, and one for the owner.",
      method: "post",
      path: "/rounds/{id}/links",
      request: { params: idParam, body: body(roundLinksRequestSchema) },
      responses: { 200: json("The links.", roundLinksSchema) },
    }),
    async (c) => {
      const stored = await roundsIn(c.env.host.store).get(c.req.valid("param").id);
      return c.json(await linksTo(c.env.host, stored, c.req.valid("json").hours), 200);
    },
  )
  .openapi(
    route({
      operationId: "revokeRaterLinks",
      summary: "Revoke every link that one rater has been given. Their answers stay.",
      method: "delete",
      path: "/rounds/{id}/links",
      request: { params: idParam, query: z.object({ rater: nameSchema }) },
      responses: deleted,
    }),
    async (c) => {
      await revokeLinks(c.env.host.store, c.req.valid("param").id, c.req.valid("query").rater);
      return c.body(null, 204);
    },
  )
  .openapi(
    route({
      operationId: "settleUnit",
      summary: "Give one unit its labels, whatever the raters said.",
      method: "post",
      path: "/rounds/{id}/settlements",
      request: { params: idParam, body: body(settlementSchema) },
      responses: { 200: round },
    }),
    async (c) => {
      const { store } = c.env.host;
      const stored = await roundsIn(store).get(c.req.valid("param").id);
      await settle(store, stored, c.req.valid("json"));
      return c.json(await roundStatus(store, stored), 200);
    },
  )
  .openapi(
    route({
      operationId: "saveRoundVersion",
      summary: "Store a round's labels as they now stand, as a dataset that a spec can name.",
      method: "post",
      path: "/rounds/{id}/versions",
      request: { params: idParam },
      responses: { 201: json("The dataset.", datasetSchema) },
    }),
    async (c) => {
      const stored = await saveVersion(c.env.host, await roundsIn(c.env.host.store).get(c.req.valid("param").id));
      return c.json(stored, 201, { Location: `/api/datasets/${stored.id}` });
    },
  )
  .openapi(
    route({
      operationId: "getRoundFile",
      summary: "A round's dataset with its labels as they now stand, as a file.",
      method: "get",
      path: "/rounds/{id}/file",
      request: { params: idParam },
      responses: { 200: { description: "JSON Lines.", content: { "text/plain": { schema: z.string() } } } },
    }),
    async (c) => {
      const { store } = c.env.host;
      return c.text(fileOfVersion(await versionOf(store, await roundsIn(store).get(c.req.valid("param").id))), 200);
    },
  )
  .openapi(
    route({
      operationId: "deleteRound",
      summary: "Delete a round and its answers. The versions that were stored from it stay.",
      method: "delete",
      path: "/rounds/{id}",
      request: { params: idParam },
      responses: deleted,
    }),
    async (c) => {
      const rounds = roundsIn(c.env.host.store);
      await rounds.remove((await rounds.get(c.req.valid("param").id)).id);
      return c.body(null, 204);
    },
  );
