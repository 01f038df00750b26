export interface Problem {
  /** Where it is: a spec field such as `judges.0.name`, a setting, or a line of a file. */
  field: string;
  message: string;
}

export type RefusalKind = "invalid" | "too-large" | "not-found" | "conflict";

/** Something the user can put right. It becomes a 4xx response, and exit code 2. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly kind: RefusalKind;
  readonly problems: Problem[];

  constructor(kind: RefusalKind, message: string, problems: Problem[] = []) {
    super(message);
    this.kind = kind;
    this.problems = problems;
  }
}
