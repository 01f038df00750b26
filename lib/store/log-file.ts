import { appendFileSync, createReadStream, existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";

const LINE = /^\{"key":"([^"]*)","value":(.*),"end":true\}$/s;

/**
 * An append-only JSON Lines file. A line that a crash or a full disk cut short lacks its end mark and is
 * passed over, and the next line starts afresh after it.
 */
export class LogFile {
  readonly #file: string;
  #keys: Promise<Set<string>> | undefined;
  /** Values are held only once one is asked for, which a run that goes well never does. */
  #reread: Promise<Map<string, string>> | undefined;
  #mayEndMidLine: boolean;

  constructor(file: string) {
    this.#file = file;
    this.#mayEndMidLine = existsSync(file);
  }

  /** The values by their keys, about a megabyte at a time. */
  async *parts(): AsyncGenerator<Map<string, string>> {
    if (!existsSync(this.#file)) return;
    const seen = new Set<string>();
    function entriesIn(lines: string[]): Map<string, string> {
      const entries = new Map<string, string>();
      for (const line of lines) {
        const [, key, text] = LINE.exec(line) ?? [];
        if (key === undefined || text === undefined || seen.has(key)) continue;
        // A part of a string keeps the whole of it in memory, and a copy does not.
        seen.add(structuredClone(key));
        entries.set(key, text);
      }
      return entries;
    }
    let rest = "";
    // Not readline, which from Node 24 also ends a line at U+2028, and JSON leaves that character as it is.
    for await (const chunk of createReadStream(this.#file, { encoding: "utf8", highWaterMark: 2 ** 20 })) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      yield entriesIn(lines);
    }
    yield entriesIn([rest]);
  }

  async entries(): Promise<Map<string, string>> {
    const entries = new Map<string, string>();
    for await (const part of this.parts()) for (const [key, text] of part) entries.set(key, text);
    return entries;
  }

  async get(key: string): Promise<string | undefined> {
    if (!(await this.#knownKeys()).has(key)) return undefined;
    if (!(await this.#reread)?.has(key)) this.#reread = this.entries();
    return (await this.#reread)?.get(key);
  }

  async add(key: string, text: string): Promise<void> {
    const keys = await this.#knownKeys();
    if (keys.has(key)) return;
    if (keys.size === 0) mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
    const lead = this.#mayEndMidLine ? "\n" : "";
    this.#mayEndMidLine = true;
    // Synchronous, so that a reply which was paid for is on disk before anything else can happen.
    appendFileSync(this.#file, `${lead}{"key":"${key}","value":${text},"end":true}\n`);
    this.#mayEndMidLine = false;
    keys.add(key);
  }

  #knownKeys(): Promise<Set<string>> {
    this.#keys ??= (async () => {
      const keys = new Set<string>();
      for await (const part of this.parts()) for (const key of part.keys()) keys.add(structuredClone(key));
      return keys;
    })();
    return this.#keys;
  }
}
