import { clipped } from "../base/wording.ts";

/** What there is to tell, whatever the channel. Any text in it may be a user's, and is shown as it is. */
export interface Message {
  title: string;
  tone: "alarm" | "good" | "info";
  sections: { heading: string; lines: string[] }[];
  link?: { label: string; url: string };
  /** The same news for a program; only the webhook carries it. */
  event: { type: string; data: Record<string, unknown> };
}

const TITLE_CHARACTERS = 200;

/**
 * Keeps `room` lines of each section, and says what is left out. Every section gives way alike, so that a long list
 * cannot push out the advice after it; less room also means shorter lines and, at last, fewer sections.
 */
export function fittedMessage(message: Message, room: number): Message {
  const [characters, sectionCount] = [100 + 50 * room, 4 * room];
  const sections = message.sections.slice(0, sectionCount).map(({ heading, lines }) => ({
    heading: shortLine(heading, TITLE_CHARACTERS),
    lines: [
      ...lines.slice(0, room).map((line) => shortLine(line, characters)),
      ...leftOut(lines.length - room, "line"),
    ],
  }));
  const rest = leftOut(message.sections.length - sectionCount, "section").map((heading) => ({ heading, lines: [] }));
  return { ...message, title: shortLine(message.title, TITLE_CHARACTERS), sections: [...sections, ...rest] };
}

const leftOut = (count: number, noun: string): string[] =>
  count > 0 ? [`… (${count} more ${noun}${count === 1 ? "" : "s"} left out)`] : [];

function shortLine(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = clipped(text, length).slice(0, -1);
  return [kept, ...leftOut(text.length - kept.length, "character")].join("");
}
