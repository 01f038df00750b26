import type { HonoRequest } from "hono";
import { z } from "zod";
import { jsonString } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { datasetOptionsSchema, refuseIfUnlabelled } from "../../dataset/dataset.ts";
import { findMapping, mappingSchema } from "../../dataset/layouts/find-mapping.ts";
import { readSource } from "../../dataset/load-dataset.ts";
import { datasetSchema, datasetsIn } from "../../dataset/stored.ts";
import type { DatasetFile } from "../../dataset/table.ts";
import { uploadDataset } from "../../labels/labelled-dataset.ts";
import { suggestedHoldout } from "../../qualify/plan-holdout.ts";
import { refuseIfBeingLabelled } from "../../rounds/manage.ts";
import { removeDataset } from "../../run/remove.ts";
import { specIn, starterSpec, withHoldoutSuggested } from "../../spec/starter-spec.ts";
import { idSchema } from "../../store/ids.ts";
import { binary, bytesOf, datasetFileOf, deleted, idParam, json, pageOf, pageQuery, route, router } from "../route.ts";

const dataset = datasetSchema.meta({ id: "Dataset" });

const uploadQuery = z.object({
  name: z.string().max(255).default("dataset").describe("The file's name, such as units.csv."),
  options: jsonString
    .pipe(datasetOptionsSchema)
    .optional()
    .describe("How to read it, as JSON: the `dataset` options of spec.schema.json, without `path`."),
});

const likeSchema = idSchema
  .optional()
  .describe("A dataset whose columns and scale are the default, as for a file to grade.");

const upload = {
  query: uploadQuery,
  body: {
    content: {
      "application/octet-stream": binary,
      "multipart/form-data": {
        schema: { type: "object", properties: { file: { type: "array", items: binary.schema } } },
      },
    },
  },
} as const;

async function filesOf(request: HonoRequest, name: string): Promise<DatasetFile[]> {
  if (!request.header("content-type")?.startsWith("multipart/form-data")) {
    return [{ name, bytes: await bytesOf(request) }];
  }
  const form = await request.formData().catch(() => {
    throw new Refusal("invalid", "The body is not the multipart form that its content type promises.");
  });
  const files = [...form.values()].filter((part) => typeof part !== "string");
  return Promise.all(files.map(datasetFileOf));
}

export const datasetRoutes = router()
  .openapi(
    route({
      operationId: "uploadDataset",
      summary: "Store a dataset: one file as the body, or a set of archives as a form.",
      method: "post",
      path: "/datasets",
      request: { ...upload, query: uploadQuery.extend({ like: likeSchema }) },
      responses: { 201: json("Its id, and what was understood.", dataset) },
    }),
    async (c) => {
      const { name, options = {}, like } = c.req.valid("query");
      const earlier = like === undefined ? undefined : await datasetsIn(c.env.host.store).get(like);
      const stored = await uploadDataset(c.env.host, await filesOf(c.req, name), options, earlier?.summary);
      return c.json(stored, 201, { Location: `/api/datasets/${stored.id}` });
    },
  )
  .openapi(
    route({
      operationId: "findMapping",
      summary: "Guess where a nested file has its fields and its recorded judges. Nothing is stored.",
      method: "post",
      path: "/mappings",
      request: upload,
      responses: { 200: json("What was found.", mappingSchema) },
    }),
    async (c) => {
      const { name, options = {} } = c.req.valid("query");
      const { table } = await readSource(await filesOf(c.req, name), options);
      return c.json(findMapping(table, options.scale), 200);
    },
  )
  .openapi(
    route({
      operationId: "listDatasets",
      summary: "List datasets.",
      method: "get",
      path: "/datasets",
      request: { query: pageQuery },
      responses: { 200: json("A page.", pageOf(dataset)) },
    }),
    async (c) => {
      const { items, next } = await datasetsIn(c.env.host.store).page(c.req.valid("query"));
      return c.json({ items: items.filter(({ summary }) => !summary.part), next }, 200);
    },
  )
  .openapi(
    route({
      operationId: "getDataset",
      summary: "What was understood of a dataset.",
      method: "get",
      path: "/datasets/{id}",
      request: { params: idParam },
      responses: { 200: json("The dataset.", dataset) },
    }),
    async (c) => c.json(await datasetsIn(c.env.host.store).get(c.req.valid("param").id), 200),
  )
  .openapi(
    route({
      operationId: "getStarterSpec",
      summary: "A spec file to start from.",
      method: "get",
      path: "/datasets/{id}/starter-spec",
      request: {
        params: idParam,
        query: z.object({
          path: z.string().default("units.csv").describe("What the spec should call the dataset's file."),
          deployments: z.string().default("").describe("Separated by commas."),
        }),
      },
      responses: { 200: { description: "YAML.", content: { "text/plain": { schema: z.string() } } } },
    }),
    async (c) => {
      const stored = await datasetsIn(c.env.host.store).get(c.req.valid("param").id);
      refuseIfUnlabelled(stored.summary);
      const { path, deployments } = c.req.valid("query");
      const starter = starterSpec(path, stored.summary, deployments.split(",").filter(Boolean));
      const share = await suggestedHoldout(c.env.host.store, specIn(starter, stored.id));
      return c.text(withHoldoutSuggested(starter, share), 200);
    },
  )
  .openapi(
    route({
      operationId: "deleteDataset",
      summary: "Delete a dataset that no run or round uses.",
      method: "delete",
      path: "/datasets/{id}",
      request: { params: idParam },
      responses: deleted,
    }),
    async (c) => {
      await refuseIfBeingLabelled(c.env.host.store, c.req.valid("param").id);
      await removeDataset(c.env.host, c.req.valid("param").id);
      return c.body(null, 204);
    },
  );
