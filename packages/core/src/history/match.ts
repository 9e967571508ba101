import type { Turn } from '../model/turn.ts';
import type { FileTurn } from '../rollout/file-turns.ts';

export interface Match {
  /** Those that only the file has. */
  unseen: FileTurn[];
  /** Recorded without usage, which the file supplies. */
  recovered: [Turn, FileTurn][];
  /** Those that may be a turn still in flight: they wait for the next import. */
  deferred: number;
}

/** Holds one thread's file against its recorded turns, so that a response counts once. Both are oldest first. */
export function matchTurns(inFile: FileTurn[], recorded: Turn[]): Match {
  const match: Match = { unseen: [], recovered: [], deferred: 0 };
  const flyingSince = recorded.find(({ status }) => status === 'in_flight')?.started_at ?? Infinity;
  const prompts = new Set(recorded.map(({ prompt_id }) => prompt_id));
  // The recorded turns that had started by a line's time, and that no earlier line stands for.
  const unclaimed: Turn[] = [];
  let started = 0;

  for (const turn of inFile) {
    for (let next = recorded[started]; next && next.started_at <= turn.at; next = recorded[started]) {
      unclaimed.push(next);
      started += 1;
    }
    if (turn.at >= flyingSince) {
      match.deferred += 1;
    } else if (turn.error) {
      // The file has one line for a prompt that failed, where the wire has every attempt.
      if (!prompts.has(turn.prompt_id)) match.unseen.push(turn);
    } else {
      const twin = claim(unclaimed, turn);
      if (!twin) match.unseen.push(turn);
      else if (turn.usage && !twin.usage) match.recovered.push([twin, turn]);
    }
  }
  return match;
}

function claim(unclaimed: Turn[], turn: FileTurn): Turn | undefined {
  const known = unclaimed.findLastIndex((candidate) => isSameResponse(candidate, turn));
  const last = unclaimed.at(-1);
  const index = known === -1 && last && mayHaveBeenMissed(last, turn) ? unclaimed.length - 1 : known;
  return index === -1 ? undefined : unclaimed.splice(index, 1)[0];
}

function isSameResponse(recorded: Turn, { response_id: id, usage, purpose }: FileTurn): boolean {
  if (id !== null && recorded.response_id !== null) return id === recorded.response_id;
  if (!usage) return recorded.purpose === purpose;
  return (
    recorded.usage?.input_tokens === usage.input_tokens &&
    recorded.usage.output_tokens === usage.output_tokens
  );
}

/** The recorder died during the turn, or could not read its reply. */
function mayHaveBeenMissed(recorded: Turn, turn: FileTurn): boolean {
  const isUnread =
    recorded.usage === null && (recorded.status === 'unknown' || recorded.uninspected === 'reply');
  const hasOtherId = recorded.response_id !== null && turn.response_id !== null;
  return isUnread && !hasOtherId && (recorded.prompt_id ?? turn.prompt_id) === turn.prompt_id;
}
