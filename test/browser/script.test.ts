import { raw } from "hono/html";
import { afterAll, expect, test } from "vitest";
import { Page, type PageScript } from "../../lib/report/html/page.tsx";
import { launchBrowser } from "../support/browser.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

const source = `
const tried = (url) => fetch(url, { method: "POST" }).then(() => "sent", () => "blocked");
document.body.dataset.result = [await tried("?own"), await tried("http://localhost:1234/other"), window.stray ?? "—"];`;

/** The browser's requests are all answered here, so only the policy can block one. */
async function resultOf(script: PageScript) {
  const children = raw(`<script>window.stray = "ran"</script><img src="x" onerror="window.stray = 'ran'">`);
  const body = String(await Page({ title: "Test", script, children }));
  const page = await browser.newPage();
  await page.route("**", (route) =>
    route.fulfill({ body, contentType: "text/html", headers: { "access-control-allow-origin": "*" } }),
  );
  await page.goto("http://127.0.0.1:1234/page");
  return page.locator("body[data-result]").evaluate((element) => element.dataset.result);
}

test("a page runs its own script and no other, and posts only to its own origin when it asks to", async () => {
  expect(await resultOf({ source })).toBe("blocked,blocked,—");
  expect(await resultOf({ source, posts: true })).toBe("sent,blocked,—");
});
