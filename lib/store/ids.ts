import { randomBytes } from "node:crypto";
import { z } from "zod";

/** Safe as a file name, a table key, a URL segment and an orchestration's id. */
export const idSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,59}$/i, "must be up to 60 letters, digits, hyphens or underscores");

/** Such as 20270102-101235-041. */
export function timeId(time: Date): string {
  const digits = time.toISOString().replace(/\D/g, "");
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}`;
}

/** Sorts by time, to the millisecond. */
export const newId = (now: Date): string => timeId(now) + randomBytes(3).toString("hex");

/** A new id that sorts after an earlier one, whatever the clock says. */
export function newIdAfter(earlier: string | undefined, now: Date): string {
  const then = Date.parse(
    earlier?.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-(\d{3}).*/, "$1-$2-$3T$4:$5:$6.$7Z") ?? "",
  );
  return newId(then >= now.getTime() ? new Date(then + 1) : now);
}
