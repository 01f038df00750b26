// npm run bench [-- TABLE...] prints Markdown tables. Those for the engine need .NET, so they must be named.
import { gradingLocally, gradingOnEngine } from "./grading.ts";
import { againstPeer, atScale, withEngine } from "./runs.ts";
import { waits } from "./waits.ts";

const TABLES = {
  peer: againstPeer,
  scale: atScale,
  waits,
  grading: gradingLocally,
  engine: withEngine,
  "grading-on-engine": gradingOnEngine,
};
const named = process.argv.slice(2);

for (const name of named.length > 0 ? named : ["peer", "scale", "waits", "grading"]) {
  if (!(name in TABLES)) throw new Error(`The tables are: ${Object.keys(TABLES).join(", ")}.`);
  let isFirst = true;
  for await (const row of TABLES[name]()) {
    if (isFirst) console.log(`\n| ${Object.keys(row).join(" | ")} |\n|${"---|".repeat(Object.keys(row).length)}`);
    console.log(`| ${Object.values(row).join(" | ")} |`);
    isFirst = false;
  }
}
