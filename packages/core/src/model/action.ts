import { asObject } from './json.ts';

/** A tool call that Codex is about to make, as its hook tells it. It is held in memory only. */
export interface Action {
  /** `Bash`, `apply_patch`, `mcp__SERVER__TOOL`, or another of Codex's tools. */
  tool: string;
  input: unknown;
  folder: string;
}

export const SHELL_TOOL = 'Bash';
export const PATCH_TOOL = 'apply_patch';

export const RULE_OUTCOMES = ['deny', 'rate-limit', 'ask', 'redact'] as const;
export type RuleOutcome = (typeof RULE_OUTCOMES)[number];

/** How an `ask` ends. `withdrawn`: Codex stopped waiting, or the recorder died. */
const ASK_ENDINGS = ['approved', 'rejected', 'expired', 'withdrawn'] as const;
export type AskEnding = (typeof ASK_ENDINGS)[number];

export const ACTION_OUTCOMES = ['allow', ...RULE_OUTCOMES, ...ASK_ENDINGS] as const;
export type ActionOutcome = (typeof ACTION_OUTCOMES)[number];

/** All that a session's facts and events keep of a decision. */
export interface ActionNote {
  /** An `ask` and its ending share one. */
  action_id: string;
  tool: string;
  program: string | null;
  outcome: ActionOutcome;
  /** The rule that set the outcome. */
  rule: string | null;
  /** Of an `ask`: when it becomes a denial. */
  expires_at: number | null;
}

/** An action that waits for a person. Never stored, since `text` is the action itself, with its secrets masked. */
export interface WaitingAction extends Pick<ActionNote, 'action_id' | 'tool'> {
  run_id: string;
  session_id: string;
  folder: string;
  rule: string;
  reason: string;
  text: string;
  expires_at: number;
}

export function letsRun(outcome: ActionOutcome): boolean {
  return outcome === 'allow' || outcome === 'redact' || outcome === 'approved';
}

/** The command or the patch; of any other tool, its arguments as JSON. */
export function textOf({ tool, input }: Action): string {
  const { command } = asObject(input);
  const isText = (tool === SHELL_TOOL || tool === PATCH_TOOL) && typeof command === 'string';
  return isText ? command : JSON.stringify(input ?? null);
}
