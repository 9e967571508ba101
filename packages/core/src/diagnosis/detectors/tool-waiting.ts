import { type Finding, finding } from '../../model/finding.ts';
import { formatDuration } from '../../model/format.ts';
import { type RunningTool, stepRunningTools } from '../activity.ts';
import type { Detector, View } from '../detector.ts';

interface State {
  /** A step sees only its own state, so this repeats the activity's list. */
  running: RunningTool[];
  is_headless: boolean;
  last: { tool: RunningTool; waited_ms: number; is_suspect: boolean } | null;
  lost_ms: number;
}

export const toolWaiting: Detector<State> = {
  initial: { running: [], is_headless: false, last: null, lost_ms: 0 },

  step(state, fact, thresholds) {
    const running = stepRunningTools(state.running, fact);
    if (fact.type === 'run_joined') return { ...state, running, is_headless: fact.mode === 'headless' };
    if (running === state.running) return state;
    if (fact.type === 'clock_jumped') return { ...state, running };

    const next = { ...state, running, is_headless: state.is_headless && fact.type !== 'run_ended' };
    const over = state.running.filter((tool) => !running.includes(tool));
    const tool = longestOverdue(over, fact.at, thresholds.tool_waiting);
    if (!tool) return next;

    const waited_ms = fact.at - tool.since;
    const is_suspect = isSuspect(tool, state);
    if (!is_suspect && state.last?.is_suspect) return next;
    return {
      ...next,
      last: { tool, waited_ms, is_suspect },
      lost_ms: state.lost_ms + (is_suspect ? waited_ms : 0),
    };
  },

  findings(state, view) {
    const current = waitingNow(state, view);
    if (current) return [current];
    if (!state.last) return [];

    const { tool, waited_ms, is_suspect } = state.last;
    return [
      finding('tool_waiting', {
        severity: is_suspect ? 'careful' : 'info',
        active: false,
        at: tool.since + waited_ms,
        summary: `No request followed \`${tool.label}\` for ${formatDuration(waited_ms)}.`,
        evidence: evidenceOf(tool, waited_ms, state.lost_ms),
      }),
    ];
  },
};

function waitingNow(state: State, { now, activity, thresholds }: View): Finding | null {
  const tool = longestOverdue(state.running, now, thresholds.tool_waiting);
  // With no run, nothing tells a tool that hangs from a Codex that was closed.
  const isAbandoned = !activity.run && now - activity.last_at >= thresholds.session_idle;
  if (!tool || isAbandoned) return null;

  const waited = now - tool.since;
  const suspect = isSuspect(tool, state);
  return finding('tool_waiting', {
    severity: suspect ? 'careful' : 'info',
    at: tool.since + thresholds.tool_waiting,
    summary: `\`${tool.label}\` was called ${formatDuration(waited)} ago, and no request has followed.${guessAbout(tool, suspect)}`,
    evidence: evidenceOf(tool, waited, state.lost_ms + (suspect ? waited : 0)),
  });
}

function guessAbout(tool: RunningTool, suspect: boolean): string {
  if (suspect) return ' It may be hung, or only slow.';
  return tool.waits ? '' : ' It may be waiting for approval.';
}

/** A tool that works comes before one that only waits, perhaps for it. */
function longestOverdue(tools: RunningTool[], now: number, limit: number): RunningTool | undefined {
  const overdue = tools.filter(({ since }) => now - since >= limit);
  return overdue.find(({ waits }) => !waits) ?? overdue[0];
}

/** Only a headless run has nobody whose approval it could be waiting for. */
function isSuspect(tool: RunningTool, { is_headless }: State): boolean {
  return is_headless && !tool.waits;
}

function evidenceOf(
  { turn_id, thread_id, label }: RunningTool,
  waited_ms: number,
  lost_ms: number,
): Finding['evidence'] {
  return { turn_id, thread_id, tool: label, waited_ms, lost_ms };
}
