import type { JSX } from "hono/jsx/jsx-runtime";

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** Less than half, since names, slots and terms of art are often left in Latin letters. */
const RIGHT_TO_LEFT_SHARE = 0.4;

/**
 * A browser goes by the first letter, which turns round an Arabic sentence that starts with "A". This goes by the
 * words.
 */
export function textDirectionOf(text: string): "rtl" | "ltr" {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  return words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= RIGHT_TO_LEFT_SHARE * words.length ? "rtl" : "ltr";
}

/**
 * Someone else's words, for an element that keeps line breaks. Each line has its own direction, as turns may differ.
 */
export function UserText({ text }: { text: string }): JSX.Element {
  if (text.trim() === "") return <i class="soft">(empty)</i>;
  if (!RIGHT_TO_LEFT.test(text)) return <>{text}</>;
  const lines = text.split(/(?<=\n)/);
  return (
    <>
      {lines.map((line) => (
        <div dir={textDirectionOf(line)}>{line}</div>
      ))}
    </>
  );
}
