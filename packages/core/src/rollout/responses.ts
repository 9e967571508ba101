import { asObject, isObject, type JsonObject } from '../model/json.ts';
import { type Usage, usageOf } from '../model/usage.ts';
import { idOf } from '../wire/identity.ts';
import { tokenCount } from '../wire/usage.ts';
import { type Line, parseLine, timeInId } from './lines.ts';

// A copy is written in one go; a model takes longer than this to answer.
const LONGEST_GAP_IN_COPY_MS = 1000;

/**
 * Tells which lines of one file stand for a response that its thread was served. The rest are echoes, repeats,
 * and the parent's history with which a fork or a subagent begins.
 */
export class ResponseCounter {
  readonly #threadId: string;
  /** While the lines are a copy of the parent's: the time of the last of them. */
  #copiedAt: number | null = null;
  #isCopyProven = false;
  /** A fork that only points to its parent's history starts from totals that are not in its file. */
  #lacksBaseline = false;
  #total: Usage | null = null;
  /** The text of the last echo, which has the totals too. It is parsed only if they are needed. */
  #echo: string | null = null;
  #awaitsEcho = false;
  /** The usage of the last record. Its echo can come late, or more than once. */
  #inLastRecord: Usage | null = null;

  constructor(threadId: string) {
    this.#threadId = threadId;
  }

  get isInCopy(): boolean {
    return this.#copiedAt !== null;
  }

  /** Whether the next `token_count` only repeats the `token_usage_record` before it. */
  get awaitsEcho(): boolean {
    return this.#awaitsEcho;
  }

  skipEcho(text: string): void {
    this.#echo = text;
    this.#awaitsEcho = false;
  }

  /** Call it on every line first. */
  locate({ kind, at, payload }: Line): void {
    if (kind === 'task_started') this.#awaitsEcho = false;
    if (kind === 'session_meta') {
      const isForeign = (idOf(payload.id) ?? this.#threadId) !== this.#threadId;
      if (this.#total === null && this.#echo === null && (isForeign || payload.forked_from_id))
        this.#copiedAt = at;
      this.#lacksBaseline ||= isObject(payload.history_base);
    }
    if (this.#copiedAt === null) return;

    // Copies get new timestamps but keep their prompt's id, which is older than this thread.
    const promptAt = timeInId(idOf(payload.turn_id) ?? '');
    const bornAt = timeInId(this.#threadId);
    const hasIds = promptAt !== null && bornAt !== null;
    this.#isCopyProven ||= hasIds;
    const isOwn = hasIds
      ? promptAt >= bornAt
      : !this.#isCopyProven && at - this.#copiedAt > LONGEST_GAP_IN_COPY_MS;
    this.#copiedAt = isOwn ? null : at;
  }

  /** The usage in a `token_usage_record`, which names its thread. */
  inRecord(record: JsonObject): Usage | null {
    const usage = usageIn(record.usage);
    this.#awaitsEcho = usage !== null;
    this.#inLastRecord = usage;
    const owner = idOf(record.thread_id);
    if (owner === this.#threadId) this.#copiedAt = null;
    return (owner ?? this.#threadId) === this.#threadId && !this.isInCopy ? usage : null;
  }

  /** The usage in a `token_count`: all that an older Codex writes, and in a newer one an echo of the record. */
  inCount(count: JsonObject): Usage | null {
    const info = asObject(count.info);
    const before = this.#lastTotal();
    const total = usageIn(info.total_token_usage);
    const followsRecord = this.#awaitsEcho;
    this.#awaitsEcho = false;
    if (total && before && isSameUsage(total, before)) return null;

    const usage = usageIn(info.last_token_usage) ?? (total && growth(before, total));
    if (!usage) return null;
    this.#total = total;
    const isEcho = followsRecord || (this.#inLastRecord !== null && isSameUsage(usage, this.#inLastRecord));
    // Codex also writes its estimate of a context's size here, with no input and no output.
    const isResponse = usage.total_tokens > 0 && !isEcho && !(this.#lacksBaseline && !before);
    return isResponse && !this.isInCopy ? usage : null;
  }

  #lastTotal(): Usage | null {
    const echoed = asObject(parseLine(this.#echo ?? '{}')?.payload.info);
    this.#total = usageIn(echoed.total_token_usage) ?? this.#total;
    this.#echo = null;
    return this.#total;
  }
}

function isSameUsage(one: Usage, other: Usage): boolean {
  return (
    one.input_tokens === other.input_tokens &&
    one.cached_input_tokens === other.cached_input_tokens &&
    one.output_tokens === other.output_tokens
  );
}

function usageIn(stated: unknown): Usage | null {
  const fields = asObject(stated);
  const [input, output] = [tokenCount(fields.input_tokens), tokenCount(fields.output_tokens)];
  if (input === undefined || output === undefined) return null;
  return usageOf({
    input,
    output,
    cached: tokenCount(fields.cached_input_tokens),
    cacheWrite: tokenCount(fields.cache_write_input_tokens),
    reasoning: tokenCount(fields.reasoning_output_tokens),
  });
}

/** Totals that fall have started again from nothing, as they did on a resume. */
function growth(before: Usage | null, total: Usage): Usage {
  if (!before || total.total_tokens < before.total_tokens) return total;
  const more = (field: keyof Usage): number => Math.max(0, total[field] - before[field]);
  return usageOf({
    input: more('input_tokens'),
    output: more('output_tokens'),
    cached: more('cached_input_tokens'),
    cacheWrite: more('cache_write_tokens'),
    reasoning: more('reasoning_output_tokens'),
  });
}
