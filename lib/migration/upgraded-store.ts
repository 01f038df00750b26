import pMap from "p-map";
import type { Settings } from "../base/settings.ts";
import type { LabelledUnit } from "../dataset/label.ts";
import { pageNumbers } from "../dataset/stored.ts";
import { labelsIn, withoutLabels } from "../labels/labels.ts";
import { endpointOf } from "../model/connection.ts";
import type { TrackEntry } from "../run/track-record.ts";
import { Collection } from "../store/collection.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import * as format1 from "./format-1.ts";
import { recordHistory } from "./history.ts";

type Convert = (old: format1.Old) => object | Promise<object>;

const UNIT_PAGE = /^datasets\/([^/]+)\/units\/(\d+)\.json$/;
const LABELS = /^datasets\/([^/]+)\/labels\/\w+\.json$/;

/** Format 1 stored no endpoint. Its runs belong to the one that their connection has when they are first read. */
function endpointBinder(store: Store, settings: Settings): (connection?: string) => Promise<string | null> {
  const bound = new Collection<{ endpoint: string }>(store, "upgrade/endpoints", "endpoint");
  return async (connection) => {
    const id = connection?.toLowerCase() ?? "the-default";
    const endpoint = (await bound.find(id))?.endpoint;
    if (endpoint) return endpoint;
    const current = endpointOf(settings, connection);
    if (current) await bound.create(id, { endpoint: current });
    return current;
  };
}

/** Converts each value of format 1 as it is read. Units and judgments are never rewritten. */
function converting(store: Store, settings: Settings): Store {
  const { records, logs, blobs } = store;
  const boundEndpoint = endpointBinder(store, settings);
  const converters: [path: RegExp, Convert][] = [
    [/^runs\/[^/]+$/, (old) => format1.run(old, boundEndpoint)],
    [/^runs\/[^/]+\/progress\//, format1.progress],
    [/^runs\/[^/]+\/judgments\//, format1.judgment],
    [/^runs\/[^/]+\/translator$/, format1.parameters],
    [/^datasets\/[^/]+$/, format1.dataset],
    [/^monitors\/[^/]+$/, format1.monitor],
    [/^monitors\/[^/]+\/checks\//, format1.check],
    [/^attempts\//, format1.attempt],
  ];

  async function upgraded(path: string, text: string): Promise<string> {
    // What was seen in runs of format 1 has no endpoint if their connection was not set up at the time of the upgrade.
    if (path.startsWith("track-records/") && text.includes('"endpoint": null')) {
      const entry = decode<TrackEntry>(text);
      return encode({ ...entry, endpoint: await boundEndpoint(entry.connection) });
    }
    if (!format1.isFormat1(text)) return text;
    const [, convert] = converters.find(([pattern]) => pattern.test(path)) ?? [];
    try {
      const { formatVersion, ...old } = JSON.parse(text);
      return encode(convert ? await convert(old) : old);
    } catch (error) {
      // A damaged record is passed on as it is. Whoever reads it is told, and the rest of a list still opens.
      if (error instanceof SyntaxError || error instanceof TypeError) return text;
      throw error;
    }
  }

  /** A page of format 1 held its units with their labels, one to a line. */
  async function oldPage(dataset: string, page: number | string): Promise<LabelledUnit[] | undefined> {
    return (await blobs.get(`datasets/${dataset}/units-${page}.jsonl`))?.split("\n").map((line) => JSON.parse(line));
  }

  async function fromOldPages(path: string): Promise<string | undefined> {
    const [, id = "", page] = UNIT_PAGE.exec(path) ?? LABELS.exec(path) ?? [];
    if (page !== undefined) {
      const units = await oldPage(id, page);
      return units && encode({ units: units.map(withoutLabels) });
    }
    const record = id && (await records.get("datasets", id));
    if (!record) return undefined;
    const { summary } = JSON.parse(record.text);
    const labelsOn = async (number: number): Promise<format1.Old[]> =>
      ((await oldPage(id, number)) ?? []).map(({ labels, swappedLabels, raters }) => ({
        labels,
        swappedLabels,
        raters,
      }));
    const rows = (await pMap(pageNumbers(summary.units), labelsOn, { concurrency: 4 })).flat();
    return rows.length === summary.units ? encode(labelsIn(rows, summary)) : undefined;
  }

  return {
    ...store,
    records: {
      ...records,
      async get(folder, id) {
        const stored = await records.get(folder, id);
        return stored && { ...stored, text: await upgraded(`${folder}/${id}`, stored.text) };
      },
      async list(folder, page) {
        const rows = await records.list(folder, page);
        return pMap(rows, async ({ id, text }) => ({ id, text: await upgraded(`${folder}/${id}`, text) }), {
          concurrency: 8,
        });
      },
    },
    logs: {
      ...logs,
      get: async (path, key) => logs.get(path, key).then((text) => text && upgraded(path, text)),
      async *scan(path) {
        for await (const texts of logs.scan(path)) {
          yield texts.some(format1.isFormat1) ? await Promise.all(texts.map((text) => upgraded(path, text))) : texts;
        }
      },
    },
    blobs: {
      ...blobs,
      async get(path) {
        const text = await blobs.get(path);
        return text === undefined ? fromOldPages(path) : upgraded(path, text);
      },
    },
  };
}

/** The store as today's code expects it, whichever release wrote it. No other code knows an earlier format. */
export function upgradedStore(plain: Store, settings: Settings): Store {
  const store = converting(plain, settings);
  let recorded: Promise<void> | undefined;
  // The gate's history is in place before any record is read or deleted, so no answer is ever given without it.
  const afterHistory =
    <Given extends unknown[], Result>(action: (...given: Given) => Promise<Result>) =>
    async (...given: Given): Promise<Result> => {
      recorded ??= recordHistory(store, settings).catch((error) => {
        recorded = undefined;
        throw error;
      });
      await recorded;
      return action(...given);
    };
  const { get, put, list, remove } = store.records;
  return {
    ...store,
    records: { get: afterHistory(get), put: afterHistory(put), list: afterHistory(list), remove: afterHistory(remove) },
    removeFolder: afterHistory(store.removeFolder),
  };
}
