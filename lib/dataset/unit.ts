import { z } from "zod";
import { sha256 } from "../base/digest.ts";

export const kindSchema = z.enum(["pairwise", "passfail", "score"]);
export type Kind = z.infer<typeof kindSchema>;

export const textSchema = z.union([z.string(), z.array(z.object({ role: z.string(), content: z.string() }))]);
/** Plain text, or a list of chat turns. */
export type Text = z.infer<typeof textSchema>;

export const unitSchema = z.object({
  id: z.string(),
  /** Position in the user's file, from 0. Units are stored in the shuffled order in which they are judged. */
  row: z.int(),
  /** Where a file has a row for each rater: the positions of the other raters' rows. */
  otherRows: z.array(z.int()).optional(),
  cluster: z.string().optional(),
  /** How many units have these very texts, this one included. Absent when it is the only one. */
  copies: z.int().optional(),
  group: z.string().optional(),
  prompt: textSchema,
  /** Two for a pair (a, then b); otherwise one. */
  responses: z.array(z.object({ text: textSchema, model: z.string().optional() })),
  /** What the response should rest on, such as retrieved passages. */
  context: textSchema.optional(),
  reference: textSchema.optional(),
  /** The row's other cells by column, as text. A recorded judge's answers are among them. */
  kept: z.record(z.string(), z.string()).optional(),
});
export type Unit = z.infer<typeof unitSchema>;

/** Order 0 shows response a in slot A; order 1 shows it in slot B. A single response has order 0 only. */
export type Order = 0 | 1;

export const ordersOf = (kind: Kind): Order[] => (kind === "pairwise" ? [0, 1] : [0]);

/** The text as a judge or a reader sees it. */
export function plainText(text: Text): string {
  return typeof text === "string" ? text : text.map(({ role, content }) => `${role}: ${content}`).join("\n");
}

/** The prefix keeps a list of turns apart from text that spells the same list. */
export const textDigest = (text: Text): string =>
  typeof text === "string" ? sha256(text) : `turns ${sha256(JSON.stringify(text))}`;

/** Single spaces are left unmatched, since replacing each with itself took most of the time of loading a file. */
const ODD_SPACE = /\s{2,}|[^\S ]/g;

/** A text without the differences that a reader would not count: Unicode forms, letter case and white space. */
export const comparable = (text: Text): string =>
  plainText(text).normalize("NFKC").toLowerCase().replace(ODD_SPACE, " ").trim();

/** A text's own words, without the roles of its turns. */
export const stringsIn = (text: Text | undefined = []): string[] =>
  typeof text === "string" ? [text] : text.map(({ content }) => content);
