import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readUserFile, writeUserFile } from "../../lib/cli/files.ts";

const folder = join(tmpdir(), "judgeproof-no-such-folder");
const path = join(folder, "report.html");

test("a write to a missing folder names the folder", async () => {
  const message = `${path} cannot be written, because there is no folder ${folder}.`;
  await expect(writeUserFile(path, "")).rejects.toMatchObject({ message });
});

test("other faults with a file are told without the system's codes", async () => {
  await expect(readUserFile(path, 1)).rejects.toMatchObject({ message: `${path}: no such file or directory.` });
});
