import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { OWN_KEY_ROUTES } from "../../api/own-keys.ts";
import { Refusal } from "../../base/refusal.ts";
import { HOME } from "../../host/linked-pages.ts";
import { createLink, LOCAL_PORT, noteLocalUrl } from "../../host/links.ts";
import { prepareDataFolder } from "../../store/folder-store.ts";
import { home, openLocalHost } from "../connect.ts";
import { type Output, print, say } from "../output.ts";
import { serve as listen, type OwnKeys } from "../serve.ts";

const LINK_HOURS = 24;

/**
 * The key in the setting, or else in a file that only the user can read, since what a server prints tends to end up in
 * a log. A key that is in the file already is kept, because another server may be using it.
 */
async function keyFor(name: string, setting: string): Promise<string> {
  const chosen = process.env[setting];
  if (chosen) return chosen;
  const file = join(home(), `${name}-key`);
  prepareDataFolder(home());
  await writeFile(file, randomBytes(32).toString("base64url"), { mode: 0o600, flag: "wx" }).catch((error) => {
    if (error.code !== "EEXIST") throw error;
  });
  const key = (await readFile(file, "utf8")).trim();
  if (!key) throw new Refusal("invalid", `${file} is empty. Delete it to get a new key.`);
  say(`The key for /${name} is in ${file}. Set ${setting} to choose your own.`);
  return key;
}

export async function serve(options: Output & { port?: string }): Promise<void> {
  const settings = { ...process.env };
  const host = await openLocalHost(settings, {
    log: (level, event, fields) => say(JSON.stringify({ level, event, ...fields })),
  });
  const key = await keyFor("api", "JUDGEPROOF_KEY");
  const ownKeys: OwnKeys = {};
  for (const route of OWN_KEY_ROUTES) ownKeys[route] = await keyFor(route, `JUDGEPROOF_${route.toUpperCase()}_KEY`);
  const { url } = await listen(host, key, Number(options.port ?? LOCAL_PORT), ownKeys).catch((error) => {
    throw new Refusal("invalid", `${error.message}. Choose another --port.`);
  });
  settings.JUDGEPROOF_PUBLIC_URL ||= url;
  await noteLocalUrl(host, url);
  const linkTo = async (page: string): Promise<string> => (await createLink(host, page, LINK_HOURS)).url;
  const links = {
    home: await linkTo(HOME),
    api: `${url}/api`,
    runs: await linkTo("runs"),
    monitors: await linkTo("monitors"),
  };
  print(options, links, () => `Home  ${links.home}\nAPI   ${links.api}`);
}
