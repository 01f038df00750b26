import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Bench } from "./workload.ts";

export const peerPath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "promptfoo"))
  .find(existsSync);

const PROMPT =
  "Which response is better? Reply with JSON.\n{{prompt}}\n<response_A>{{first}}</response_A>\n<response_B>{{second}}</response_B>";
/** Nothing listens there, so whatever it tries besides the simulated endpoint goes nowhere. */
const DEAD_PROXY = "http://127.0.0.1:9";

/** The same calls through promptfoo: every pair in both orders, for every judge, checked against the label. */
export function runPeer({ url, folder, names, rows, write, time }: Bench, concurrency: number) {
  const testOf = (prompt: string, first: string, second: string) => ({
    vars: { prompt, first, second },
    assert: [{ type: "contains", value: first.startsWith("GOOD") ? '"A"' : '"B"' }],
  });
  const config = { apiBaseUrl: `${url}/openai/v1`, apiKey: "simulated-key", max_tokens: 288, temperature: 0 };
  const tests = rows.flatMap(({ prompt, response_a: a, response_b: b }) => [
    testOf(prompt, a, b),
    testOf(prompt, b, a),
  ]);
  write(
    "peer.json",
    JSON.stringify({
      prompts: [PROMPT],
      providers: names.map((name) => ({ id: `openai:chat:${name}`, config })),
      tests,
    }),
  );
  const words = ["eval", "-c", "peer.json", "--no-cache", "--no-table", "--no-progress-bar", "-j", String(concurrency)];
  return time(peerPath as string, words, {
    PATH: process.env.PATH,
    HOME: folder,
    HTTP_PROXY: DEAD_PROXY,
    HTTPS_PROXY: DEAD_PROXY,
    NO_PROXY: "127.0.0.1",
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
    PROMPTFOO_DISABLE_SHARING: "1",
    PROMPTFOO_DISABLE_REMOTE_GENERATION: "1",
  });
}
