import { LIMITS } from "../../base/limits.ts";
import { counted } from "../../base/wording.ts";
import { type Verification, verifyBundle } from "../../bundle/verify-bundle.ts";
import { renderBlocks, type TerminalOptions } from "../../report/terminal/terminal.ts";
import { type Item, list, text } from "../../report/view/blocks.ts";
import { readUserFile } from "../files.ts";
import { EXIT, type ExitCode, type Output, print } from "../output.ts";

const SHOWN = 20;

function render(verification: Verification, terminal: TerminalOptions): string {
  const { verified, run, judgments, movedCount, moved, byMethod, reworded, release, sha256 } = verification;
  const item = (change: Verification["moved"][number]): Item => ({
    lead: `${change.file} ${change.path}`,
    text: `says ${JSON.stringify(change.old)}, and is ${JSON.stringify(change.new)}`,
  });
  const verdict = verified
    ? `VERIFIED: every ${byMethod.length > 0 ? "count" : "number"} of run ${run} follows from its ${counted(judgments, "judgment")}.`
    : `NOT VERIFIED: ${counted(movedCount, "value")} moved in run ${run}.`;
  const parts = [
    text(verdict),
    list(moved.slice(0, SHOWN).map(item)),
    text(
      byMethod.length > 0
        ? `The method has changed since release ${release}, and ${counted(byMethod.length, "value")} with it. Go by the new ones.`
        : null,
    ),
    list(byMethod.slice(0, SHOWN).map(item)),
    text(
      reworded.length > 0
        ? `Release ${release} wrote it, so only its evidence and the counts in report.json were checked. ` +
            "Its sentences and Markdown files were not. To see what differs, add --json."
        : null,
    ),
    text(`SHA-256 ${sha256}`),
  ];
  return renderBlocks(parts, terminal);
}

/** Offline, whatever JUDGEPROOF_URL says: a check should not depend on the service that made the bundle. */
export async function verify(file: string, output: Output): Promise<ExitCode> {
  const verification = verifyBundle(await readUserFile(file, LIMITS.datasetBytes));
  print(output, verification, render);
  return verification.verified ? EXIT.good : EXIT.bad;
}
