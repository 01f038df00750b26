import { createRoute, OpenAPIHono } from "@hono/zod-openapi";
import type { HonoRequest, TypedResponse } from "hono";
import { z } from "zod";
import type { DatasetFile } from "../dataset/table.ts";
import type { Env } from "../host/services.ts";
import { idSchema } from "../store/ids.ts";
import { invalidRequest, problemSchema } from "../web/problem.ts";

export const router = (): OpenAPIHono<Env> =>
  new OpenAPIHono<Env>({
    defaultHook(result) {
      if (!result.success) throw invalidRequest(result.error);
    },
  });

export interface JsonContent<Schema> {
  content: { "application/json": { schema: Schema } };
}

export const body = <Schema extends z.ZodType>(schema: Schema): JsonContent<Schema> & { required: true } => ({
  required: true,
  content: { "application/json": { schema } },
});

export const json = <Schema extends z.ZodType>(
  description: string,
  schema: Schema,
): JsonContent<Schema> & { description: string } => ({
  description,
  content: { "application/json": { schema } },
});

export const binary = { schema: { type: "string", format: "binary" } } as const;

/** The request's body. `arrayBuffer()` would copy it twice, and it may be a hundred megabytes. */
export async function bytesOf({ raw }: HonoRequest): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of raw.body ?? []) chunks.push(chunk);
  return chunks[0] && chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

export async function datasetFileOf(file: File): Promise<DatasetFile> {
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}

const refusals = {
  "4XX": {
    description: "Refused. `errors` names each field at fault.",
    content: { "application/problem+json": { schema: problemSchema.meta({ id: "Problem" }) } },
  },
};

/** Describes a route. Any route can refuse a request, so each gets that response. */
export const route: typeof createRoute = (config) =>
  createRoute({ ...config, responses: { ...config.responses, ...refusals } });

export const deleted = { 204: { description: "Deleted." } };

export const idParam = z.object({ id: idSchema });

export const pageQuery = z.object({
  after: idSchema.optional().describe("The `next` of the page before."),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

export const pageOf = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> =>
  z.object({ items: z.array(item), next: z.string().nullable() });

/** For work that goes on after the answer. */
export const accepted = <Schema extends z.ZodType>(
  schema: Schema,
): { 202: JsonContent<Schema> & { description: string; headers: z.ZodObject } } => ({
  202: {
    ...json("Under way. Poll `Location` until `status` is no longer `running` or `cancelling`.", schema),
    headers: z.object({ Location: z.string(), "Retry-After": z.string() }),
  },
});

export type Accepted<Status> = Response & TypedResponse<Status, 202, "json">;

/** The headers that tell a client where to poll. */
export const followAt = (path: string): Record<string, string> => ({
  Location: `/api${path}`,
  "Retry-After": "1",
});
