import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import tlsOptions from "smtp-server/lib/tls-options.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkChannel, send } from "../../lib/notify/channels.ts";
import { alarm, opened } from "../notify/fixtures.ts";
import { judge, pairs, startHarness } from "../support/harness.ts";
import { startTeamsInbox } from "../support/inboxes.ts";

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

function join(socket, port: number) {
  const onward = connect(port, "127.0.0.1");
  for (const end of [socket, onward]) end.on("error", () => end.destroy());
  socket.pipe(onward).pipe(socket);
}

/** Puts TLS, with a test certificate, in front of a loopback URL, and names a loopback proxy in HTTPS_PROXY. */
async function behindProxy(plainUrl: string, status = 200) {
  const url = new URL(plainUrl);
  const plainPort = Number(url.port);
  const port = await listening(createTlsServer(tlsOptions({}), (socket) => join(socket, plainPort)));
  const tunnels: string[] = [];
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.on("error", () => socket.destroy()).write(`HTTP/1.1 ${status} Proxy\r\n\r\n`);
    if (status === 200) join(socket, port);
  });
  for (const name of ["https_proxy", "no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  vi.stubEnv("HTTPS_PROXY", `http://127.0.0.1:${await listening(proxy)}`);
  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  onTestFinished(() => void vi.unstubAllEnvs());
  return { url: `https://127.0.0.1:${port}${url.pathname}${url.search}`, tunnels };
}

test.each([
  ["", true],
  ["127.0.0.1", false],
])("with NO_PROXY=%j, model calls use the proxy: %s", async (noProxy, isProxied) => {
  await using harness = await startHarness({ d: judge() });
  const { url, tunnels } = await behindProxy(harness.simulator.url);
  vi.stubEnv("NO_PROXY", noProxy);
  harness.settings.AZURE_OPENAI_ENDPOINT = url;
  expect((await harness.run(pairs(20))).judges[0].verdict).toBe("PASS");
  expect(tunnels.length > 0).toBe(isProxied);
});

test("alarms, and the check of their channel, use the proxy", async () => {
  const inbox = await opened(startTeamsInbox);
  const { url: TEAMS_WEBHOOK_URL, tunnels } = await behindProxy(inbox.settings.TEAMS_WEBHOOK_URL);
  expect(await checkChannel("teams", { TEAMS_WEBHOOK_URL })).toEqual([]);
  expect(await send("teams", alarm, "m1", { TEAMS_WEBHOOK_URL })).toEqual({ status: "accepted" });
  expect([tunnels.length, inbox.attempts]).toEqual([2, 1]);
});

test("a proxy that refuses is named as the cause", async () => {
  await using harness = await startHarness({ d: judge() });
  const { url } = await behindProxy(harness.simulator.url, 407);
  Object.assign(harness.settings, { AZURE_OPENAI_ENDPOINT: url, TEAMS_WEBHOOK_URL: url });
  const { findings } = await harness.client.diagnose([{ deployment: "d" }]);
  const blamed = { ok: false, detail: expect.stringContaining("HTTPS_PROXY answered HTTP 407") };
  expect(findings.slice(-2)).toMatchObject([blamed, blamed]);
});
