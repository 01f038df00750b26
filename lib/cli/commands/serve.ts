import { randomBytes } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { createLink, LOCAL_PORT } from "../../host/links.ts";
import { home, openLocalHost } from "../connect.ts";
import { EXIT, type ExitCode, type Output, print, say } from "../output.ts";
import { serve as listen } from "../serve.ts";

const LINK_HOURS = 24;

/** In a file that only the user can read, since what a server prints tends to end up in a log. */
async function newKey(): Promise<string> {
  const [key, file] = [randomBytes(32).toString("base64url"), join(home(), "api-key")];
  await mkdir(home(), { recursive: true, mode: 0o700 });
  await writeFile(file, key, { mode: 0o600 });
  say(`The API's key is in ${file}. Set JUDGEPROOF_KEY to choose your own.`);
  return key;
}

export async function serve(options: Output & { port?: string }): Promise<ExitCode> {
  const settings = { ...process.env };
  const host = await openLocalHost(settings, (level, event, fields) =>
    say(JSON.stringify({ level, event, ...fields })),
  );
  const key = process.env.JUDGEPROOF_KEY || (await newKey());
  const { url } = await listen(host, key, Number(options.port ?? LOCAL_PORT)).catch((error) => {
    throw new Refusal("invalid", `${error.message}. Choose another --port.`);
  });
  settings.JUDGEPROOF_PUBLIC_URL ||= url;
  const [runs, monitors] = await Promise.all(["runs", "monitors"].map((page) => createLink(host, page, LINK_HOURS)));
  const links = { api: `${url}/api`, runs: runs?.url, monitors: monitors?.url };
  print(options, links, () => `API       ${links.api}\nRuns      ${links.runs}\nMonitors  ${links.monitors}`);
  return EXIT.good;
}
