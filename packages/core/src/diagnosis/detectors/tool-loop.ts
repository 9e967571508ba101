import { finding } from '../../model/finding.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { awaitedCall, type ToolResult, toolLabel } from '../../model/tool.ts';
import { isWork, type Turn } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { endsSubagent, noteOn, withoutThread, withThread } from '../threads.ts';
import { addWaste, formatWaste, NO_WASTE, type Waste, wasteEvidence, wasteOf } from '../waste.ts';

/** A call that failed, and how often it has since the last edit. */
interface Failure extends Pick<ToolResult, 'thread_id' | 'call_hash' | 'exit_code' | 'source'> {
  /** `null` while it has printed nothing. */
  output_hash: string | null;
  label: string;
  count: number;
  turn_id: number | null;
  at: number;
  /** How many other calls its thread has made since. */
  calls_since: number;
  /** Of its repeats, until they are enough to be a loop. */
  waste: Waste;
}

/** The turn whose calls a thread's next results answer. */
interface Caller {
  thread_id: string;
  turn_id: number;
  waste: Waste;
}

interface State {
  prompt_id: string | null;
  callers: Caller[];
  failures: Failure[];
  longest: Failure | null;
  waste: Waste;
}

const MOST_FAILURES = 16;
/** A thread that has made this many other calls has moved on. */
const MOST_CALLS_BETWEEN = 12;

export const toolLoop: Detector<State> = {
  initial: { prompt_id: null, callers: [], failures: [], longest: null, waste: NO_WASTE },

  step(state, fact, thresholds) {
    if (fact.type === 'tool_result') return afterResult(state, fact.result, fact.at, thresholds);
    if (!('turn' in fact) || !isWork(fact.turn)) return state;
    return fact.type === 'turn_started' ? afterStart(state, fact.turn) : afterEnd(state, fact.turn);
  },

  findings({ failures, longest, waste }, { thresholds }) {
    const [current] = failures
      .filter(({ count }) => isLoop(count, thresholds))
      .sort((left, right) => right.count - left.count);
    const loop = current ?? longest;
    if (!loop) return [];

    const { label, count, exit_code, turn_id, thread_id } = loop;
    const how = exit_code === null ? '' : ` (exit ${exit_code})`;
    return [
      finding('tool_loop', {
        severity: count >= thresholds.tool_loop_stop ? 'stop' : 'careful',
        active: current !== undefined,
        source: loop.source,
        at: loop.at,
        summary: `\`${label}\` failed the same way ${count} times${how}, with no edit seen between (a heuristic). Repeats cost ${formatWaste(waste)}.`,
        evidence: {
          turn_id,
          thread_id,
          tool: label,
          failures: count,
          exit_code,
          heuristic: true,
          ...wasteEvidence(waste),
        },
      }),
    ];
  },
};

/** Before a new prompt, the user may have changed anything. */
function afterStart(state: State, turn: Turn): State {
  const isFromUser = turn.depth === 0 && turn.purpose !== 'compaction' && !turn.self_prompted;
  if (!isFromUser || turn.status === 'blocked' || turn.prompt_id === state.prompt_id) return state;
  return { ...state, prompt_id: turn.prompt_id, failures: [] };
}

function afterEnd(state: State, turn: Turn): State {
  const { thread_id } = turn;
  if (endsSubagent(turn)) {
    return {
      ...state,
      callers: withoutThread(state.callers, thread_id),
      failures: withoutThread(state.failures, thread_id),
    };
  }
  if (!awaitedCall(turn.tool_calls)) return state;
  return {
    ...state,
    callers: withThread(state.callers, { thread_id, turn_id: turn.id, waste: wasteOf(turn) }),
  };
}

function afterResult(state: State, result: ToolResult, at: number, thresholds: Thresholds): State {
  const { thread_id, call_hash, exit_code, source } = result;
  if (!result.failed && state.failures.length === 0) return state;
  const same = state.failures.find(
    (failure) => failure.thread_id === thread_id && failure.call_hash === call_hash,
  );
  const repeated = same && failsAlike(same, result) ? same : null;
  const caller = noteOn(state.callers, thread_id);
  // A script that retries by itself is one decision of the model's, and costs one turn.
  if (repeated && repeated.turn_id === caller?.turn_id) return state;

  const others = state.failures
    .filter((failure) => failure !== same)
    .map((failure) => afterOtherCall(failure, result, repeated !== null))
    .filter(({ calls_since }) => calls_since <= MOST_CALLS_BETWEEN);
  if (!result.failed) return { ...state, failures: others };

  const count = (repeated?.count ?? 0) + 1;
  // Running a test again often takes far longer than deciding to.
  const repeat = addWaste(caller?.waste ?? NO_WASTE, { ...NO_WASTE, ms: result.duration_ms ?? 0 });
  const waste = repeated && count > 1 ? addWaste(repeated.waste, repeat) : NO_WASTE;
  const loops = isLoop(count, thresholds);
  const failure: Failure = {
    thread_id,
    call_hash,
    output_hash: result.output_bytes > 0 ? result.output_hash : (repeated?.output_hash ?? null),
    exit_code,
    source,
    label: toolLabel(result),
    count,
    turn_id: caller?.turn_id ?? null,
    at,
    calls_since: 0,
    waste: loops ? NO_WASTE : waste,
  };
  return {
    ...state,
    // A turn is charged once, however many of its calls are repeats.
    callers: caller && count > 1 ? withThread(state.callers, { ...caller, waste: NO_WASTE }) : state.callers,
    failures: [...others, failure].slice(-MOST_FAILURES),
    longest: loops && count >= (state.longest?.count ?? 0) ? failure : state.longest,
    waste: loops ? addWaste(state.waste, waste) : state.waste,
  };
}

/** On a busy machine Codex now and then loses a quick command's output, so none at all is no new failure. */
function failsAlike(before: Failure, result: ToolResult): boolean {
  if (!result.failed || result.exit_code !== before.exit_code) return false;
  return (
    result.output_bytes === 0 || before.output_hash === null || before.output_hash === result.output_hash
  );
}

/** Threads share their files, so an edit by any starts every count again. */
function afterOtherCall(failure: Failure, other: ToolResult, isRepeat: boolean): Failure {
  // A command can edit and then fail, as `sed -i … && npm test` does. A patch that fails changes nothing.
  const mayHaveEdited = other.may_edit && (!other.failed || (other.kind !== 'edit' && !isRepeat));
  const calls_since = failure.calls_since + Number(other.thread_id === failure.thread_id);
  return mayHaveEdited ? { ...failure, calls_since, count: 0, waste: NO_WASTE } : { ...failure, calls_since };
}

function isLoop(count: number, thresholds: Thresholds): boolean {
  return count > 0 && count >= Math.min(thresholds.tool_loop_careful, thresholds.tool_loop_stop);
}
