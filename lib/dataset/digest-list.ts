const BYTES = 32;
/** As many bytes as a double holds exactly. */
const PREFIX_BYTES = 6;

/** A SHA-256 digest for each of many things. One buffer holds them in a third of the memory that strings would take. */
export class DigestList {
  readonly #bytes: Buffer;

  constructor(readonly length: number) {
    this.#bytes = Buffer.alloc(length * BYTES);
  }

  set(place: number, hex: string): void {
    this.#bytes.write(hex, place * BYTES, "hex");
  }

  /** The digest in hexadecimal, or only its first bytes. */
  at(place: number, bytes = BYTES): string {
    return this.#bytes.toString("hex", place * BYTES, place * BYTES + bytes);
  }

  /** The places in the order of their digests. Equal digests keep their own order. */
  sorted(): Uint32Array {
    const places = new Uint32Array(this.length).map((_, place) => place);
    const prefixes = new Float64Array(this.length).map((_, place) =>
      this.#bytes.readUIntBE(place * BYTES, PREFIX_BYTES),
    );
    return places.sort((a, b) => (prefixes[a] ?? 0) - (prefixes[b] ?? 0) || this.#compare(a, b) || a - b);
  }

  /** The places of each digest. */
  *groups(): Generator<number[]> {
    let group: number[] = [];
    for (const place of this.sorted()) {
      if (group[0] !== undefined && this.#compare(group[0], place) !== 0) {
        yield group;
        group = [];
      }
      group.push(place);
    }
    if (group.length > 0) yield group;
  }

  #compare(a: number, b: number): number {
    return this.#bytes.compare(this.#bytes, b * BYTES, (b + 1) * BYTES, a * BYTES, (a + 1) * BYTES);
  }
}
