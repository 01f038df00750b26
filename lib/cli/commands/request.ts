import { connect } from "../connect.ts";
import { writeUserFile } from "../files.ts";
import { EXIT, type ExitCode, type Output, print } from "../output.ts";

export async function request(run: string, judge: string, options: Output & { out?: string }): Promise<ExitCode> {
  const { out } = options;
  const qualified = await (await connect()).qualifiedRequest(run, judge);
  if (out) await writeUserFile(out, `${JSON.stringify(qualified, null, 2)}\n`);
  print({ json: options.json || !out }, out ? { request: out } : qualified, () => `Wrote ${out}`);
  return EXIT.good;
}
