import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as format from "../../lib/base/wording.ts";
import { printable } from "../../lib/base/wording.ts";
import { wrap } from "../../lib/report/terminal/text.ts";

describe("numbers", () => {
  test("rates, intervals and differences have at most one decimal", () => {
    expect(format.estimate({ rate: 52 / 96, interval: [0.4192, 0.6588] })).toBe("54.2% (41.9–65.9)");
    expect(format.shift(0.0625, [-0.02, 0.1412])).toBe("+6.3 (−2 to +14.1)");
  });

  test("a rate that is short of 100% never reads as 100%", () => {
    expect([11_996 / 12_000, 199_999 / 200_000, 1].map((rate) => format.percent(rate))).toEqual([
      "99.97%",
      "99.999%",
      "100%",
    ]);
  });

  test("zero is a figure, and a missing figure is not", () => {
    expect([format.percent(0), format.percent(null), format.whole(undefined)]).toEqual(["0%", null, null]);
  });

  test("what rounds to zero has no sign", () => {
    expect([format.signed(-0.0001), format.decimal(-0.001), format.decimal(-0.25)]).toEqual(["0", "0.00", "−0.25"]);
  });

  test("a small cost or p-value is never shown as zero", () => {
    expect([format.money(0.0000421), format.money(1234.5)]).toEqual(["0.0000421", "1,234.50"]);
    expect([format.pValue(1.9e-6), format.pValue(0.0224)]).toEqual(["<0.001", "0.022"]);
  });
});

describe("text", () => {
  test("escape sequences and direction overrides are defused, and other scripts are kept", () => {
    expect(printable("a\u001b[2J\u009b\u202eb\r\nनमस्ते 👩‍👧")).toBe("a�[2J��b नमस्ते 👩‍👧");
  });

  test("an opening never ends in half a character", () => {
    expect(format.opening("ab😀cd", 3)).toBe("ab…");
  });

  test("wrapping breaks between words, and inside only those that are too long", () => {
    expect(wrap("one two three abcdefghij", 7)).toEqual(["one two", "three", "abcdefg", "hij"]);
  });

  test("wrapping keeps to the width and loses nothing but spaces", () => {
    const squeezed = (text: string) => text.replace(/\s/g, "");
    const property = fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 20 }), (text, width) => {
      const lines = wrap(text, width);
      expect(Math.max(...lines.map((line) => [...line].length))).toBeLessThanOrEqual(width);
      expect(squeezed(lines.join(""))).toBe(squeezed(printable(text)));
    });
    fc.assert(property, { seed: 1 });
  });
});
