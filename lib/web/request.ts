import type { Context } from "hono";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import type { Env } from "../host/services.ts";
import { idSchema } from "../store/ids.ts";
import { invalidRequest } from "./problem.ts";
import { runListSchema } from "./runs.tsx";
import type { Visit } from "./visit.ts";

/** What a page is given once its link has been checked. */
export type PageEnv = Env & { Variables: { visit: Visit } };

const querySchema = z.object({
  list: runListSchema.default("runs"),
  after: idSchema.optional(),
  from: z.coerce.number().int().min(1).default(1),
});

export function valid<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw invalidRequest(result.error);
  return result.data;
}

export const queryOf = (c: Context): z.infer<typeof querySchema> => valid(querySchema, c.req.query());

export function idIn(c: Context, param: "name" | "id"): string {
  const { data } = idSchema.safeParse(c.req.param(param));
  if (data === undefined) throw new Refusal("not-found", `Nothing can have that ${param}.`);
  return data;
}
