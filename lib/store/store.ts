export interface Versioned {
  text: string;
  version: string;
}

export interface PageRequest {
  /** The last id of the page before. */
  after?: string | undefined;
  limit: number;
}

/**
 * All that judgeproof asks of storage. A path is a `/`-separated list of ids that the product chose or
 * validated, never a user's free text. Values are JSON text of any size.
 */
export interface Store {
  /** Small values that change, guarded against lost updates. */
  records: {
    get(folder: string, id: string): Promise<Versioned | undefined>;
    /** False when `version` is not the stored one. Null means that there must be none. */
    put(folder: string, id: string, text: string, version: string | null): Promise<boolean>;
    /** Highest id first. */
    list(folder: string, page: PageRequest): Promise<{ id: string; text: string }[]>;
    remove(folder: string, id: string): Promise<void>;
  };
  /** Many values that are each written once. */
  logs: {
    get(path: string, key: string): Promise<string | undefined>;
    /** A key that is already there keeps its first value. */
    add(path: string, key: string, text: string): Promise<void>;
    /** Gives some values at a time, so that a long log need not fit in memory. */
    scan(path: string): AsyncIterable<string[]>;
  };
  /** Large values that are written whole. */
  blobs: {
    get(path: string): Promise<string | undefined>;
    put(path: string, text: string): Promise<void>;
  };
  /** Removes every record, log and blob below the folder. */
  removeFolder(folder: string): Promise<void>;
}
