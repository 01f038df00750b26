import { randomUUID } from "node:crypto";
import { text as textOfStream } from "node:stream/consumers";
import { odata, type TableEntity, type TableEntityResult, type TransactionAction } from "@azure/data-tables";
import pMap from "p-map";
import type { AzureClients } from "./azure-clients.ts";
import type { Store } from "./store.ts";

interface Row {
  id: string;
  /** Tells a writer whose request was retried that the row it collided with is its own. */
  writeId: string;
  text?: string;
  /** Where the text is, when it is too long for a table property. */
  blob?: string;
}
type StoredRow = TableEntityResult<Row>;
type ReadRow = StoredRow & { text: string };

/** A string property holds 64 KiB of UTF-16. */
const PROPERTY_CHARS = 32_000;
const TRANSACTION_ROWS = 100;
const PAGE_ROWS = 1000;

const partitionOf = (path: string): string => path.replaceAll("/", ":");

/** Tables list in ascending key order only, so the key is the id's complement. */
const rowKeyOf = (id: string): string => `${Buffer.from(Buffer.from(id).map((byte) => 255 - byte)).toString("hex")}~`;

async function unless<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes((error as { statusCode: number }).statusCode)) return undefined;
    throw error;
  }
}

/** Records and logs in Table Storage, blobs in Blob Storage. */
export function azureStore({ table, container }: AzureClients): Store {
  const blobs: Store["blobs"] = {
    async get(path) {
      const response = await unless([404], container.getBlobClient(path).download());
      return response?.readableStreamBody && textOfStream(response.readableStreamBody);
    },
    async put(path, text) {
      await container.getBlockBlobClient(path).uploadData(Buffer.from(text));
    },
  };

  const overflowOf = (folder: string, id: string): string => `${folder}/${id}/overflow`;

  async function toRow(folder: string, id: string, text: string): Promise<TableEntity<Row>> {
    const row = { partitionKey: partitionOf(folder), rowKey: rowKeyOf(id), id, writeId: randomUUID() };
    if (text.length <= PROPERTY_CHARS) return { ...row, text };
    const blob = `${overflowOf(folder, id)}/${row.writeId}.json`;
    await blobs.put(blob, text);
    return { ...row, blob };
  }

  /** A record's blob goes when the record is written again, so a reader that finds none looks at the newer row. */
  async function withText(folder: string, row: StoredRow | undefined): Promise<ReadRow | undefined> {
    if (!row) return undefined;
    const text = row.blob === undefined ? row.text : await blobs.get(row.blob);
    if (text !== undefined) return { ...row, text };
    const latest = await getRow(folder, row.id);
    if (latest?.writeId === row.writeId) throw new Error(`The stored value ${folder}/${row.id} has lost its text.`);
    return withText(folder, latest);
  }

  async function withTexts(folder: string, rows: StoredRow[]): Promise<ReadRow[]> {
    const read = await pMap(rows, (row) => withText(folder, row), { concurrency: 16 });
    return read.filter((row) => row !== undefined);
  }

  const removeBlob = (path: string): Promise<unknown> => container.getBlobClient(path).deleteIfExists();

  const getRow = (folder: string, id: string): Promise<StoredRow | undefined> =>
    unless([404], table.getEntity<Row>(partitionOf(folder), rowKeyOf(id)));

  const pagesWhere = (filter: string, size = PAGE_ROWS): AsyncIterable<StoredRow[]> =>
    table.listEntities<Row>({ queryOptions: { filter } }).byPage({ maxPageSize: Math.min(size, PAGE_ROWS) });

  async function rowsWhere(filter: string, limit: number): Promise<StoredRow[]> {
    const rows: StoredRow[] = [];
    for await (const page of pagesWhere(filter, limit)) {
      rows.push(...page);
      if (rows.length >= limit) break;
    }
    return rows.slice(0, limit);
  }

  async function removeBlobs(folder: string): Promise<void> {
    const names = container.listBlobsFlat({ prefix: `${folder}/` });
    await pMap(names, ({ name }) => removeBlob(name), { concurrency: 16 });
  }

  async function removeRows(filter: string): Promise<void> {
    let batch: TransactionAction[] = [];
    const rows = table.listEntities({ queryOptions: { filter, select: ["partitionKey", "rowKey"] } });
    for await (const { partitionKey = "", rowKey = "" } of rows) {
      if (batch.length === TRANSACTION_ROWS || (batch[0] && batch[0][1].partitionKey !== partitionKey)) {
        await table.submitTransaction(batch);
        batch = [];
      }
      batch.push(["delete", { partitionKey, rowKey }]);
    }
    if (batch.length > 0) await table.submitTransaction(batch);
  }

  return {
    records: {
      async get(folder, id) {
        const row = await withText(folder, await getRow(folder, id));
        return row && { text: row.text, version: JSON.stringify({ etag: row.etag, blob: row.blob }) };
      },
      async put(folder, id, text, version) {
        const { etag, blob }: Partial<StoredRow> = JSON.parse(version ?? "{}");
        const row = await toRow(folder, id, text);
        const write = etag ? table.updateEntity(row, "Replace", { etag }) : table.createEntity(row);
        const isWritten =
          Boolean(await unless([404, 409, 412], write)) || (await getRow(folder, id))?.writeId === row.writeId;
        const unused = isWritten ? blob : row.blob;
        if (unused) await removeBlob(unused);
        return isWritten;
      },
      async list(folder, { after, limit }) {
        const from = after === undefined ? "" : rowKeyOf(after);
        const rows = await rowsWhere(odata`PartitionKey eq ${partitionOf(folder)} and RowKey gt ${from}`, limit);
        return (await withTexts(folder, rows)).map(({ id, text }) => ({ id, text }));
      },
      async remove(folder, id) {
        await unless([404], table.deleteEntity(partitionOf(folder), rowKeyOf(id)));
        await removeBlobs(overflowOf(folder, id));
      },
    },
    logs: {
      get: async (path, key) => (await withText(path, await getRow(path, key)))?.text,
      async add(path, key, text) {
        await unless([409], table.createEntity(await toRow(path, key, text)));
      },
      async *scan(path) {
        for await (const rows of pagesWhere(odata`PartitionKey eq ${partitionOf(path)}`)) {
          yield (await withTexts(path, rows)).map(({ text }) => text);
        }
      },
    },
    blobs,
    async removeFolder(folder) {
      const root = partitionOf(folder);
      // Two queries, since one with `or` would read the whole table.
      await removeRows(odata`PartitionKey eq ${root}`);
      await removeRows(odata`PartitionKey ge ${`${root}:`} and PartitionKey lt ${`${root};`}`);
      await removeBlobs(folder);
    },
  };
}
