import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openAzureClients } from "../../lib/store/azure-clients.ts";
import { azureStore } from "../../lib/store/azure-store.ts";
import { Collection } from "../../lib/store/collection.ts";
import { folderStore } from "../../lib/store/folder-store.ts";
import type { Store } from "../../lib/store/store.ts";
import { startAzurite } from "../support/azurite.ts";

const backends = {
  async folder() {
    const home = mkdtempSync(join(tmpdir(), "judgeproof-store-"));
    return { open: async () => folderStore(home), stop: async () => rmSync(home, { recursive: true }) };
  },
  async Azurite() {
    const { connectionString, stop } = await startAzurite();
    const noCredential = () => Promise.reject(new Error("A connection string needs no credential."));
    const open = async () =>
      azureStore(await openAzureClients({ AzureWebJobsStorage: connectionString }, noCredential));
    return { open, stop };
  },
};

// Past a table's 64 KiB property and 1 MiB row, with what its keys forbid, a lone surrogate and line separators.
async function scanned(store: Store, path: string) {
  const values: string[] = [];
  for await (const some of store.logs.scan(path)) values.push(...some);
  return values;
}

const HUGE = JSON.stringify({ text: `a/b\\#?\u0000\ud800\u2028\r\n${"😀".repeat(400_000)}` });

describe.each(Object.entries(backends))("the %s store", (_, start) => {
  let backend: Awaited<ReturnType<typeof start>>;
  let store: Store;
  beforeAll(async () => {
    backend = await start();
    store = await backend.open();
  });
  afterAll(() => backend.stop());

  test("lets one of several racers create a record", async () => {
    const won = await Promise.all([1, 2, 3, 4].map((n) => store.records.put("race", "x", `{"n":${n}}`, null)));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect((await store.records.get("race", "x"))?.text).toBe(`{"n":${won.indexOf(true) + 1}}`);
  });

  test("refuses a write over a version that has moved on, or is gone", async () => {
    await store.records.put("versions", "x", "1", null);
    const { version = "" } = (await store.records.get("versions", "x")) ?? {};
    expect(await store.records.put("versions", "x", "2", version)).toBe(true);
    expect(await store.records.put("versions", "x", "3", version)).toBe(false);
    await store.records.remove("versions", "x");
    expect(await store.records.put("versions", "x", "4", version)).toBe(false);
    expect(await store.records.get("versions", "x")).toBeUndefined();
  });

  test("pages from the highest id down", async () => {
    const names = new Collection<{ id: string }>(store, "names", "name");
    for (const id of ["b", "a", "ab", "c-1", "B"]) await names.create(id, { id });
    expect(await names.page({ limit: 2 })).toEqual({ items: [{ id: "c-1" }, { id: "b" }], next: "b" });
    expect(await names.page({ limit: 3, after: "b" })).toEqual({
      items: [{ id: "ab" }, { id: "a" }, { id: "B" }],
      next: null,
    });
  });

  test("loses no update between two instances", async () => {
    const counters = [store, await backend.open()].map(
      (one) => new Collection<{ n: number }>(one, "counters", "counter"),
    );
    await counters[0].create("x", { n: 0 });
    const seen = await Promise.all(
      Array.from({ length: 60 }, (_, i) => counters[i % 2].update("x", (draft) => ++draft.n)),
    );
    expect(new Set(seen).size).toBe(60);
    expect(await counters[1].get("x")).toEqual({ n: 60 });
  });

  test("keeps a log key's first value, and scans past a page of rows", async () => {
    await Promise.all(Array.from({ length: 1050 }, (_, key) => store.logs.add("long/log", `${key}`, `${key}`)));
    await (await backend.open()).logs.add("long/log", "7", '"again"');
    expect(await store.logs.get("long/log", "7")).toBe("7");
    expect(await store.logs.get("long/log", "none")).toBeUndefined();
    expect(await scanned(store, "long/log")).toHaveLength(1050);
    await store.removeFolder("long");
    expect(await scanned(store, "long/log")).toEqual([]);
  });

  test("stores values of any size and any characters whole", async () => {
    await store.records.put("huge", "x", HUGE, null);
    await store.logs.add("huge/log", "x", HUGE);
    await store.blobs.put("huge/blob.json", HUGE);
    const fresh = await backend.open();
    const [listed] = await fresh.records.list("huge", { limit: 5 });
    const read = [listed.text, ...(await scanned(fresh, "huge/log")), await fresh.blobs.get("huge/blob.json")];
    expect(read.map((text) => text === HUGE)).toEqual([true, true, true]);
  });

  test("removes a folder, and not its namesakes", async () => {
    for (const folder of ["runs/a", "runs/a-1"]) {
      await store.records.put(folder, "x", "1", null);
      await store.records.put(`${folder}/deep`, "x", "1", null);
      await store.blobs.put(`${folder}/blob.txt`, "1");
    }
    await store.removeFolder("runs/a");
    const left = async (folder: string) =>
      [
        await store.records.get(folder, "x"),
        await store.records.get(`${folder}/deep`, "x"),
        await store.blobs.get(`${folder}/blob.txt`),
      ].filter(Boolean);
    expect([(await left("runs/a")).length, (await left("runs/a-1")).length]).toEqual([0, 3]);
  });

  test("refuses data of a later format instead of misreading it", async () => {
    await store.records.put("future", "x", '{"formatVersion":3}', null);
    await expect(new Collection(store, "future", "run").get("x")).rejects.toThrow(/Upgrade judgeproof/);
  });
});

test("in Azure Storage, a long record that is written again, or loses a race, leaves no blob behind", async () => {
  const { connectionString, stop } = await startAzurite();
  await using _azurite = { [Symbol.asyncDispose]: stop };
  const clients = await openAzureClients({ AzureWebJobsStorage: connectionString }, () => Promise.reject());
  const [one, other] = [1, 2].map(
    () => new Collection<{ n: number; text: string }>(azureStore(clients), "long", "record"),
  );
  await one.create("x", { n: 0, text: "x".repeat(40_000) });
  const update = (i: number) => (i % 2 ? one : other).update("x", (draft) => ++draft.n);
  await Promise.all(
    [0, 1].map(async (writer) => {
      for (let round = 0; round < 10; round++) await update(writer);
    }),
  );
  expect((await one.get("x")).n).toBe(20);
  const blobs: string[] = [];
  for await (const { name } of clients.container.listBlobsFlat()) blobs.push(name);
  expect(blobs).toHaveLength(1);
});
