export const MB = 1024 * 1024;

/** Input past any of these is refused. docs/limits.md lists them for users. */
export const LIMITS = {
  units: 200_000,
  datasetBytes: 128 * MB,
  specBytes: MB,
  judges: 32,
  axes: 16,
  replyBytes: 2 * MB,
} as const;
