export const textOf = async (url: string | URL) => (await fetch(url)).text();

export const pageOf = (url: URL) => url.pathname.replace("/view/", "");

function linksIn(html: string, url: string | URL) {
  const addresses = [...html.matchAll(/href="([^"]*\?token=[^"]+)"/g)];
  return addresses.map(([, address = ""]) => new URL(address.replaceAll("&amp;", "&"), url));
}

export const linksOn = async (url: string | URL) => linksIn(await textOf(url), url);

/** The HTML of every page that can be reached from this link, by its page and what else its query says. */
export async function crawl(link: string) {
  const found = new Map<string, string>();
  const waiting = [new URL(link)];
  for (const url of waiting) {
    const query = [...url.searchParams].filter(([name]) => name !== "token").map((pair) => pair.join("="));
    const name = [pageOf(url), ...query].join(" ");
    if (found.has(name)) continue;
    const html = await textOf(url);
    found.set(name, html);
    waiting.push(...linksIn(html, url));
  }
  return found;
}
