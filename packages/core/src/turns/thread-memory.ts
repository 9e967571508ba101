import { displacedModel } from '../model/model-names.ts';
import type { ToolCall, ToolResult } from '../model/tool.ts';
import type { Turn } from '../model/turn.ts';
import { comparePrefixes, type Prefix, type RequestFacts } from '../wire/request.ts';
import { resultsOfCalls } from '../wire/tool-output.ts';

interface LastTurn {
  turn: Turn;
  lastItem: number | null;
  prefix: Prefix;
  goesOn: boolean;
}

/** What must be remembered of one thread to understand its next turn. Lost on a restart, at the cost of those links. */
export class ThreadMemory {
  depth = 0;
  /** How many of its turns were cut as stalled since one last completed. */
  stallCuts = 0;
  /** An excerpt of the user's last message, to recognise it when an error quotes it. Never stored. */
  prompt = '';
  #last: LastTurn | null = null;
  #calls: ToolCall[] = [];
  #models: Pick<Turn, 'requested_model' | 'served_model'> | null = null;

  /** Links a turn to the one before it, and returns the results of that one's tool calls. */
  noteRequest(turn: Turn, request: RequestFacts): ToolResult[] {
    if (turn.purpose === 'prewarm') return [];
    this.prompt = request.prompt ?? this.prompt;
    if (this.#last) {
      turn.retry_of = isRetry(turn, request, this.#last) ? this.#last.turn.id : null;
      turn.prefix = comparePrefixes(this.#last.prefix, request.prefix);
    }
    this.#last = { turn, lastItem: request.lastItem, prefix: request.prefix, goesOn: false };

    // Each call is answered once: resent history is not a new result.
    const results = resultsOfCalls(turn.thread_id, this.#calls, request.toolOutputs);
    this.#calls = [];
    return results;
  }

  noteEnd(turn: Turn, goesOn: boolean): void {
    if (turn.purpose === 'prewarm') return;
    if (this.#last?.turn === turn) this.#last.goesOn = goesOn;
    this.#calls = turn.tool_calls;
    if (turn.status === 'completed') this.stallCuts = 0;
    if (turn.served_model === null) return;

    const askedTheSame = this.#models?.requested_model === turn.requested_model;
    turn.expected_model = displacedModel(turn, askedTheSame ? (this.#models?.served_model ?? null) : null);
    if (!askedTheSame)
      this.#models = { requested_model: turn.requested_model, served_model: turn.served_model };
  }
}

function isRetry(turn: Turn, request: RequestFacts, { turn: previous, lastItem, goesOn }: LastTurn): boolean {
  if (turn.prompt_id !== previous.prompt_id || previous.status === 'blocked') return false;
  if ((turn.purpose === 'compaction') !== (previous.purpose === 'compaction')) return false;
  if (previous.status === 'failed' || previous.status === 'unknown') return true;
  if (turn.prompt_id === null || goesOn) return false;
  // Codex keeps the message of a reply whose last event it cannot read, and its repeat ends in that.
  if (previous.status === 'completed' && turn.purpose !== 'compaction' && request.endsInReply) return true;
  return request.lastItem !== null && request.lastItem === lastItem;
}
