const PREFIX = "improve-";

/** `resume`, `follow` and `cancel` take a run or an improvement, and tell the two apart by the id. */
export const improvementId = (runId: string): string => PREFIX + runId;

export const isImprovement = (id: string): boolean => id.startsWith(PREFIX);
