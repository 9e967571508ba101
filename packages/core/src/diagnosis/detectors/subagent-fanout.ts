import { finding } from '../../model/finding.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { isWork, type Turn } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { endsSubagent, noteOn, withoutThread, withThread } from '../threads.ts';
import { addWaste, formatWaste, NO_WASTE, type Waste, wasteOf } from '../waste.ts';

/** A subagent that has started and has not given its answer. */
interface Agent {
  thread_id: string;
  depth: number;
  /** The main thread's child that it descends from. */
  branch: string;
  at: number;
}

interface Branch {
  thread_id: string;
  tokens: number;
}

interface Extent {
  threads: number;
  depth: number;
}

interface State {
  agents: Agent[];
  /** The costliest first. */
  branches: Branch[];
  spend: Waste;
  /** Set once a threshold has been passed. */
  peak: (Extent & { at: number; turn_id: number }) | null;
}

const MOST_AGENTS = 64;
const MOST_BRANCHES = 16;

export const subagentFanout: Detector<State> = {
  initial: { agents: [], branches: [], spend: NO_WASTE, peak: null },

  step(state, fact, thresholds) {
    if (fact.type === 'run_ended') return state.agents.length > 0 ? { ...state, agents: [] } : state;
    if (!('turn' in fact) || !isSubagent(fact.turn)) return state;
    const { turn, at } = fact;
    const agent = { thread_id: turn.thread_id, depth: turn.depth, branch: branchOf(turn, state.agents), at };
    const agents = withThread(
      working(state.agents, at, thresholds),
      agent,
      Math.max(MOST_AGENTS, thresholds.fanout_threads),
    );
    if (fact.type === 'turn_started') return afterStart({ ...state, agents }, turn, at, thresholds);

    // One whose turn failed or was cancelled counts again when it retries.
    const isOver = endsSubagent(turn) || turn.status !== 'completed';
    return {
      ...state,
      agents: isOver ? withoutThread(agents, turn.thread_id) : agents,
      branches: charged(state.branches, agent.branch, turn.usage?.total_tokens ?? 0),
      spend: addWaste(state.spend, wasteOf(turn)),
    };
  },

  findings({ agents, branches, spend, peak }, { now, thresholds }) {
    if (!peak) return [];
    const current = extentOf(working(agents, now, thresholds));
    const active = isTooLarge(current, thresholds);
    const { threads, depth } = active ? current : peak;
    const nesting = depth > 1 ? `, nested ${depth} deep` : '';
    const cost = spend.tokens > 0 ? ` Subagents have used ${formatWaste(spend)}.` : '';

    return [
      finding('subagent_fanout', {
        severity: 'careful',
        active,
        at: peak.at,
        summary: `${threads} threads ${active ? 'are' : 'were'} working at once${nesting}.${cost}`,
        // What subagents use is work, not waste, so it does not go under the names for avoidable spend.
        evidence: {
          turn_id: peak.turn_id,
          threads: peak.threads,
          depth: peak.depth,
          subagent_tokens: spend.tokens,
          subagent_cost_usd: spend.cost_usd,
          branches: branches.map(({ thread_id }) => thread_id),
          branch_tokens: branches.map(({ tokens }) => tokens),
        },
      }),
    ];
  },
};

/** Reviews have threads of their own too, but Codex starts those, not the model. */
function isSubagent(turn: Turn): boolean {
  return turn.depth > 0 && isWork(turn) && turn.purpose !== 'review' && turn.status !== 'blocked';
}

function afterStart(state: State, turn: Turn, at: number, thresholds: Thresholds): State {
  const extent = extentOf(state.agents);
  if (!isTooLarge(extent, thresholds)) return state;
  const threads = Math.max(extent.threads, state.peak?.threads ?? 0);
  const depth = Math.max(extent.depth, state.peak?.depth ?? 0);
  return { ...state, peak: { threads, depth, at, turn_id: turn.id } };
}

function branchOf({ thread_id, parent_thread_id: parent, depth }: Turn, agents: Agent[]): string {
  if (depth === 1 || parent === null) return thread_id;
  return (noteOn(agents, thread_id) ?? noteOn(agents, parent))?.branch ?? parent;
}

/** A subagent that is closed in the middle of a tool call is never heard of again. */
function working(agents: Agent[], now: number, thresholds: Thresholds): Agent[] {
  return agents.filter(({ at }) => now - at < thresholds.tool_waiting);
}

function extentOf(agents: Agent[]): Extent {
  return { threads: agents.length + 1, depth: Math.max(0, ...agents.map(({ depth }) => depth)) };
}

function isTooLarge({ threads, depth }: Extent, thresholds: Thresholds): boolean {
  return threads > Math.max(1, thresholds.fanout_threads) || depth > thresholds.fanout_depth;
}

/** The cheapest of the others gives way, so that a new branch has room to grow. */
function charged(branches: Branch[], thread_id: string, tokens: number): Branch[] {
  const branch = { thread_id, tokens: (noteOn(branches, thread_id)?.tokens ?? 0) + tokens };
  const others = withoutThread(branches, thread_id).slice(0, MOST_BRANCHES - 1);
  return [...others, branch].sort((left, right) => right.tokens - left.tokens);
}
