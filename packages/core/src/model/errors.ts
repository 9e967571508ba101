export const EXIT = { failure: 1, usage: 2, blackboxFailed: 125, notRunnable: 126, notFound: 127 } as const;
/** A process that a signal ends exits with this plus the signal's number. */
export const SIGNAL_BASE = 128;

/** An error for the user's eyes: it names the thing, the value received and the next step. Printed without a stack. */
export class UserError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failure) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error. */
export function codeOf(error: unknown): string | null {
  const code = error instanceof Error && 'code' in error ? error.code : null;
  return typeof code === 'string' ? code : null;
}
