import { z } from "zod";
import { byCodeUnit } from "../../base/digest.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Problem, Refusal } from "../../base/refusal.ts";
import { listed, quoted } from "../../base/wording.ts";
import { readJsonDocument } from "../formats/json-table.ts";
import { type Cells, checkCount, type DatasetFile, type Row, type Table } from "../table.ts";
import type { Source } from "./shape.ts";

// The archives of the vyakti-judge-qual study: each is a folder of transcripts.json and verdicts.json.

const AXES = ["overall", "warmth", "humour", "register", "specificity", "brevity", "personhood"];
const COLUMNS = ["id", "group", "cluster", "response_a", "response_b", "model_a", "model_b"].concat(
  AXES.flatMap((axis) => [`winner.${axis}`, `winner_swapped.${axis}`]),
);
const ORIGINS = { id: "archive, lane, beat, rep", group: "archive", cluster: "beat" };

const keySchema = z.object({ lane: z.string(), beat: z.string(), rep: z.union([z.number(), z.string()]) });
const transcriptsSchema = z.object({
  archive: z.string().optional(),
  arms: z.object({ incumbent: z.string(), candidate: z.string() }),
  transcripts: z.array(
    keySchema.extend({ model: z.string(), turns: z.array(z.object({ user: z.string(), reply: z.string() })).min(1) }),
  ),
});
const verdictsSchema = z.object({
  judge: z.string().optional(),
  verdicts: z.array(keySchema.extend({ aModel: z.string() }).loose()),
});

const ARCHIVE_FILE = /^(?:(.*)[/\\])?(transcripts|verdicts)\.json$/i;

export const isArchiveFile = ({ name }: Pick<DatasetFile, "name">): boolean => ARCHIVE_FILE.test(name);

export function readArchives(files: DatasetFile[]): Source {
  const table: Table = { columns: COLUMNS, rows: [], problems: [], notes: [] };
  const judges = new Set<string>();
  const folders = new Set(files.map(({ name }) => ARCHIVE_FILE.exec(name)?.[1] ?? ""));
  for (const folder of [...folders].sort(byCodeUnit)) {
    const transcripts = readPart(files, folder, "transcripts", transcriptsSchema);
    const { judge, verdicts } = readPart(files, folder, "verdicts", verdictsSchema);
    if (judge) judges.add(judge);
    const archive = transcripts.archive ?? (folder || "archive");
    table.rows = table.rows.concat(rowsOf(archive, transcripts, verdicts, table.problems));
    checkCount(table.rows.length, LIMITS.units, "rows");
  }
  const origins = new Map(Object.entries({ ...ORIGINS, response_a: "incumbent", response_b: "candidate" }));
  return { table, shape: "study archive", origins, labelledBy: listed([...judges].sort(), 5) || undefined };
}

function readPart<T>(files: DatasetFile[], folder: string, part: string, schema: z.ZodType<T>): T {
  const file = files.find(({ name }) => {
    const [, itsFolder = "", itsPart] = ARCHIVE_FILE.exec(name) ?? [];
    return itsFolder === folder && itsPart?.toLowerCase() === part;
  });
  if (!file) {
    const missing = `${folder && `${folder}/`}${part}.json`;
    throw new Refusal("invalid", `${missing} is missing. An archive needs transcripts.json and verdicts.json.`);
  }
  const result = schema.safeParse(readJsonDocument(file).value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => ({ field: [file.name, ...path].join("."), message }));
  throw new Refusal("invalid", `${file.name} does not have the layout of an archive.`, problems);
}

/** The incumbent is side a. A verdict's order is told by the model that it showed first. */
function rowsOf(
  archive: string,
  { arms, transcripts }: z.infer<typeof transcriptsSchema>,
  verdicts: z.infer<typeof verdictsSchema>["verdicts"],
  problems: Problem[],
): Row[] {
  const rows = new Map<string, Cells>();
  function add({ lane, beat, rep }: z.infer<typeof keySchema>, model: string, sides: [Cells, Cells]): void {
    const id = `${archive}/${lane}|${beat}|${rep}`;
    const row = rows.get(id) ?? { id, group: archive, cluster: beat, model_a: arms.incumbent, model_b: arms.candidate };
    const cells = sides[[arms.incumbent, arms.candidate].indexOf(model)];
    if (!cells) problems.push({ field: id, message: `names ${quoted(model)}, which is not one of the archive's arms` });
    else if (Object.keys(cells).some((column) => column in row)) {
      problems.push({ field: id, message: `has two entries for ${quoted(model)}: keep one` });
    }
    rows.set(id, { ...row, ...cells });
  }

  for (const transcript of transcripts) {
    const turns = transcript.turns.flatMap(({ user, reply }) => [
      { role: "user", content: user },
      { role: "assistant", content: reply },
    ]);
    add(transcript, transcript.model, [{ response_a: turns }, { response_b: turns }]);
  }
  for (const verdict of verdicts) {
    const picks = (prefix: string): Cells =>
      Object.fromEntries(AXES.map((axis) => [`${prefix}.${axis}`, verdict[axis]]));
    add(verdict, verdict.aModel, [picks("winner"), picks("winner_swapped")]);
  }
  return Array.from(rows, ([place, cells]) => ({ place, cells }));
}
