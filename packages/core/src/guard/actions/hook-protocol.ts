// What the hook and the recorder say to each other: `POST /api/runs/ID/actions`, with Codex's input as the body.

/** The headers of the answer come at once. This one says how long the body may then take, in milliseconds. */
export const WAIT_HEADER = 'x-blackbox-wait';

export const LONGEST_ASK_MS = 24 * 60 * 60 * 1000;

/** The id under which `run` tries the hook before launch, and the reason that it must come back with. */
export const PROBE = { runId: 'probe', reason: 'The hook has reached the recorder' };

export type HookAnswer = { runs: true; input?: unknown } | { runs: false; reason: string };
