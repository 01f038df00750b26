import { isSafeUrl } from "../base/settings.ts";
import { total } from "../stats/share.ts";
import { fittedMessage, type Message } from "./message.ts";

/** Teams accepts a message of over about 28 KB and then drops it. The rest is left for what the workflow adds. */
const MOST_BYTES = 25_000;
/** No more lines than this could fit, however short. */
const MOST_LINES = 300;
const MOST_LINK_BYTES = 4000;

const COLOURS = { alarm: "attention", good: "good", info: "default" } as const;

/** The body to post to a Workflows webhook. */
export function teamsPayload(message: Message): string {
  for (let room = MOST_LINES; ; room = Math.floor(room * 0.9)) {
    const shown = fittedMessage(message, room);
    if (charactersIn(shown) > MOST_BYTES) continue;
    const content = card(shown);
    const attachment = { contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content };
    const payload = JSON.stringify({ type: "message", attachments: [attachment] });
    if (Buffer.byteLength(payload) <= MOST_BYTES || room === 0) return payload;
  }
}

/** A lower bound on the bytes, which saves serialising a card that is far too large. */
const charactersIn = ({ sections }: Message): number => total(sections, ({ lines }) => lines.join("").length);

function card({ title, tone, sections, link }: Message): object {
  const linked = link && isSafeUrl(link.url) && Buffer.byteLength(JSON.stringify(link)) <= MOST_LINK_BYTES;
  return {
    type: "AdaptiveCard",
    version: "1.4",
    msteams: { width: "Full" },
    body: [
      paragraph(title, { size: "large", weight: "bolder", color: COLOURS[tone] }),
      ...sections.flatMap(({ heading, lines }) => [
        { ...paragraph(heading, { weight: "bolder" }), separator: true },
        ...lines.map((line) => ({ ...paragraph(line), spacing: "small" })),
      ]),
    ],
    actions: linked ? [{ type: "Action.OpenUrl", title: link.label, url: link.url }] : [],
  };
}

/** A TextRun shows Markdown as it is written, but expands {{DATE()}} and {{TIME()}} unless the braces are parted. */
function paragraph(text: string, style: object = {}): object {
  const literal = text.replace(/\{\{(?=DATE|TIME)/gi, "{\u200b{");
  return { type: "RichTextBlock", inlines: [{ type: "TextRun", text: literal, ...style }] };
}
