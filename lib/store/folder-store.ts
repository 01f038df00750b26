import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { LRUCache } from "lru-cache";
import pRetry, { type Options } from "p-retry";
import { lockSync } from "proper-lockfile";
import { LogFile } from "./log-file.ts";
import type { Store } from "./store.ts";

const RECORD = ".json";

const readIfThere = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, "utf8") : undefined);

/** Writes the text through to the disk beside the file, for `install` to rename into place: whole, or not at all. */
async function withDraft<R>(file: string, text: string, install: (draft: string) => R | Promise<R>): Promise<R> {
  const draft = `${file}.${randomUUID()}.draft`;
  // Datasets hold private conversations.
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, text, { flush: true });
    return await install(draft);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Nothing is awaited under the lock, so only a killed process can leave one behind, and that soon goes stale. */
function replaceIfUnchanged(file: string, draft: string, expected: string | null): boolean {
  const unlock = lockSync(file, { realpath: false, stale: 2000 });
  try {
    if ((readIfThere(file) ?? null) !== expected) return false;
    renameSync(draft, file);
    return true;
  } finally {
    unlock();
  }
}

const WAIT_FOR_LOCK: Options = {
  retries: 100,
  minTimeout: 5,
  maxTimeout: 100,
  shouldRetry: ({ error }) => "code" in error && error.code === "ELOCKED",
};

/**
 * The folder holds conversations and secrets, and is often inside the user's project, so git is told to pass over it.
 */
export function prepareDataFolder(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const ignoreFile = join(home, ".gitignore");
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, "*\n");
}

/** JSON and JSON Lines files below `home`. A record's text is its own version. */
export function folderStore(home: string): Store {
  const recordFile = (folder: string, id: string): string => join(home, folder, id + RECORD);
  const logs = new LRUCache<string, LogFile>({ max: 256, memoMethod: (file) => new LogFile(file) });
  const logAt = (path: string): LogFile => logs.memo(join(home, `${path}.jsonl`));
  let isPrepared = false;
  /** A command that only reads leaves no folder behind. */
  function beforeWriting(): void {
    if (!isPrepared) prepareDataFolder(home);
    isPrepared = true;
  }

  return {
    records: {
      async get(folder, id) {
        const text = readIfThere(recordFile(folder, id));
        return text === undefined ? undefined : { text, version: text };
      },
      async put(folder, id, text, version) {
        beforeWriting();
        const file = recordFile(folder, id);
        return withDraft(file, text, (draft) => pRetry(() => replaceIfUnchanged(file, draft, version), WAIT_FOR_LOCK));
      },
      async list(folder, { after, limit }) {
        if (!existsSync(join(home, folder))) return [];
        // Other programs leave files such as ._watch.json, whose names no record can have.
        const names = readdirSync(join(home, folder)).filter((name) => /^[\w-]+\.json$/.test(name));
        const ids = names.map((name) => basename(name, RECORD)).filter((id) => after === undefined || id < after);
        const page = ids.sort().reverse().slice(0, limit);
        return page.flatMap((id) => {
          const text = readIfThere(recordFile(folder, id));
          return text === undefined ? [] : { id, text };
        });
      },
      remove: (folder, id) => rm(recordFile(folder, id), { force: true }),
    },
    logs: {
      get: (path, key) => logAt(path).get(key),
      async add(path, key, text) {
        beforeWriting();
        return logAt(path).add(key, text);
      },
      async *scan(path) {
        for await (const part of logAt(path).parts()) yield [...part.values()];
      },
    },
    blobs: {
      // With an encoding, `readFile` decodes in pieces, which is slower.
      get: async (path) => (existsSync(join(home, path)) ? String(await readFile(join(home, path))) : undefined),
      async put(path, text) {
        beforeWriting();
        return withDraft(join(home, path), text, (draft) => rename(draft, join(home, path)));
      },
    },
    async removeFolder(folder) {
      const root = join(home, folder);
      for (const file of [...logs.keys()]) if (file.startsWith(root + sep)) logs.delete(file);
      await rm(root, { recursive: true, force: true });
    },
  };
}
