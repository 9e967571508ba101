import type { Turn } from '../model/turn.ts';
import type { FileTurn } from '../rollout/file-turns.ts';

interface Match {
  /** Those that only the file has. */
  unseen: FileTurn[];
  /** Recorded without usage, which the file supplies. */
  recovered: [Turn, FileTurn][];
  /** Those that may be a turn still in flight: they wait for the next import. */
  deferred: number;
}

/** Holds one thread's file against its recorded turns, so that a response counts once. Both are oldest first. */
export function matchTurns(inFile: FileTurn[], recorded: Turn[]): Match {
  if (recorded.length === 0) return { unseen: inFile, recovered: [], deferred: 0 };

  const match: Match = { unseen: [], recovered: [], deferred: 0 };
  const flyingSince = recorded.find(({ status }) => status === 'in_flight')?.started_at ?? Infinity;
  const prompts = new Set(recorded.map(({ prompt_id }) => prompt_id));
  const byId = new Map(recorded.map((turn) => [turn.response_id, turn]));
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
      const twin = claim(unclaimed, turn) ?? startedLater(byId, turn);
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

/** With the clock set back, a response is written down before it starts. Some servers repeat ids, so usage must agree. */
function startedLater(byId: Map<string | null, Turn>, turn: FileTurn): Turn | undefined {
  const twin = turn.response_id === null ? undefined : byId.get(turn.response_id);
  return twin && twin.started_at > turn.at && hasSameUsage(twin, turn) ? twin : undefined;
}

function isSameResponse(recorded: Turn, turn: FileTurn): boolean {
  if (turn.response_id !== null && recorded.response_id !== null)
    return turn.response_id === recorded.response_id;
  return turn.usage ? hasSameUsage(recorded, turn) : recorded.purpose === turn.purpose;
}

function hasSameUsage({ usage: onWire }: Turn, { usage: inFile }: FileTurn): boolean {
  return onWire?.input_tokens === inFile?.input_tokens && onWire?.output_tokens === inFile?.output_tokens;
}

/** The recorder died during the turn, or could not read its reply. */
function mayHaveBeenMissed(recorded: Turn, turn: FileTurn): boolean {
  const isUnread =
    recorded.usage === null && (recorded.status === 'unknown' || recorded.uninspected === 'reply');
  const hasOtherId = recorded.response_id !== null && turn.response_id !== null;
  return isUnread && !hasOtherId && (recorded.prompt_id ?? turn.prompt_id) === turn.prompt_id;
}
