import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../lib/base/limits.ts";
import { APP_SETTINGS } from "../../lib/base/settings.ts";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const allBut = (...names: string[]) => APP_SETTINGS.filter((name) => !names.includes(name));

const BODY_LIMIT = "FUNCTIONS_REQUEST_BODY_SIZE_LIMIT";
const LARGEST_REQUEST = LIMITS.datasetBytes + LIMITS.specBytes;

describe("the deployment", () => {
  const block = /name: 'appsettings'\s+properties: \{(.*?)\n {2}\}/s.exec(read("infra/app.bicep"))?.[1] ?? "";
  const fixed = Object.fromEntries([...block.matchAll(/^ {4}(\w+): (.+)$/gm)].map(([, name, value]) => [name, value]));
  const { parameters } = JSON.parse(read("infra/main.parameters.json"));
  const plain = parameters.settings.value;
  const secrets = parameters.secrets.value;

  test("sets what the code reads and what the Functions host needs, with no key and no connection string", () => {
    const forTheHost = [
      "APPLICATIONINSIGHTS_CONNECTION_STRING",
      "AzureWebJobsStorage__clientId",
      "AzureWebJobsStorage__credential",
      BODY_LIMIT,
    ];
    // Operators add their named connections to the parameters file.
    const names = [fixed, plain, secrets]
      .flatMap(Object.keys)
      .filter((name) => !name.startsWith("JUDGEPROOF_CONNECTION_"));
    expect(names.sort()).toEqual([...allBut("AZURE_OPENAI_API_KEY", "AzureWebJobsStorage"), ...forTheHost].sort());
  });

  test("keeps webhook URLs, secrets and passwords in Key Vault", () => {
    const sensitive = APP_SETTINGS.filter((name) => /WEBHOOK|SECRET|PASSWORD/.test(name));
    expect(sensitive).toHaveLength(4);
    expect(Object.keys(secrets)).toEqual(expect.arrayContaining(sensitive));
  });

  test("takes each optional setting from the azd variable of the same name", () => {
    for (const [name, value] of Object.entries({ ...plain, ...secrets })) expect(value).toBe(`\${${name}}`);
  });

  test("outputs every plain setting, so that `azd env refresh` restores it", () => {
    const template = read("infra/main.bicep");
    for (const name of APP_SETTINGS.filter((setting) => setting in plain)) {
      expect(template).toContain(`output ${name} string = settings.?${name} ?? ''`);
    }
  });

  test("admits the largest dataset", () => {
    expect(Number(fixed[BODY_LIMIT].replaceAll("'", ""))).toBeGreaterThan(LARGEST_REQUEST);
  });
});

describe("local.settings.sample.json", () => {
  const { Values } = JSON.parse(read("local.settings.sample.json"));

  test("lists what the code reads and what the Functions host needs, but for the managed identity", () => {
    const wanted = allBut("AZURE_CLIENT_ID", "AzureWebJobsStorage__accountName");
    expect(Object.keys(Values).sort()).toEqual([...wanted, "FUNCTIONS_WORKER_RUNTIME", BODY_LIMIT].sort());
  });

  test("admits the largest dataset", () => {
    expect(Number(Values[BODY_LIMIT])).toBeGreaterThan(LARGEST_REQUEST);
  });
});
