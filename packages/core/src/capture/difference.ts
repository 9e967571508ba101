import { join } from 'node:path';
import { readTextIfPresent } from '../home/files.ts';
import type { Difference } from '../model/finding.ts';
import { asArray, asObject, isObject, type JsonObject, parseJson } from '../model/json.ts';
import type { Turn } from '../model/turn.ts';
import { fileName, type Side } from './folder.ts';

type Place = Pick<Difference, 'path' | 'before' | 'after'>;

/** What a prompt cache depends on, in the order in which it counts. */
const CACHED_PARTS = ['model', 'instructions', 'tools', 'reasoning', 'prompt_cache_key'];
const LEAD = 30;
const EXCERPT = 120;
/** Stands for an item of the model's own. Codex sends those back in another shape than they came in. */
const OUTPUT = Symbol('output');

/**
 * Where a turn's request first differs from the last one that its thread had answered.
 * `null` where it only adds to that, or where a file that it takes is not there.
 */
export function firstDifference(captures: string, turn: Turn, turns: Turn[]): Difference | null {
  const earlier = turns.filter(({ id, thread_id }) => thread_id === turn.thread_id && id < turn.id);
  const previous = earlier.findLast(({ usage, purpose }) => usage !== null && purpose !== 'prewarm');
  const [before, after] = [previous, turn].map((each) => each && requestOf(captures, each));
  if (!previous || !before || !after) return null;

  const onlyAdds = previous.response_id !== null && after.previous_response_id === previous.response_id;
  const place =
    firstOf(CACHED_PARTS, (name) => compare(before[name], after[name], name)) ??
    (onlyAdds
      ? null
      : compareInputs(wholeInput(captures, before, earlier), wholeInput(captures, after, earlier)));
  if (!place) return null;
  return { ...place, before_file: fileName(previous, 'request'), after_file: fileName(turn, 'request') };
}

/** On a socket, a request holds only what is new since the response that it names. `null` where a link is missing. */
function wholeInput(captures: string, last: JsonObject, earlier: Turn[]): unknown[] | null {
  const unused = new Map(earlier.map((turn) => [turn.response_id, turn]));
  const parts = [asArray(last.input)];
  for (let request = last; request.previous_response_id; ) {
    const turn = unused.get(String(request.previous_response_id));
    const parent = turn && requestOf(captures, turn);
    const events = turn && read(captures, turn, 'response').events;
    if (!turn || !parent || !events) return null;

    const outputs = asArray(events).filter((event) => asObject(event).type === 'response.output_item.done');
    parts.unshift(asArray(parent.input), Array(outputs.length).fill(OUTPUT));
    unused.delete(turn.response_id);
    request = parent;
  }
  return parts.flat();
}

function compareInputs(before: unknown[] | null, after: unknown[] | null): Place | null {
  if (!before || !after) return null;
  return firstOf([...before.entries()], ([index, item]) =>
    item === OUTPUT || after[index] === OUTPUT ? null : compare(item, after[index], `input[${index}]`),
  );
}

function compare(before: unknown, after: unknown, path: string): Place | null {
  if (Array.isArray(before) && Array.isArray(after)) {
    const indices = [...(before.length > after.length ? before : after).keys()];
    return firstOf(indices, (index) => compare(before[index], after[index], `${path}[${index}]`));
  }
  if (isObject(before) && isObject(after)) {
    // An item's id is no part of what the model reads, and Codex does not always send it.
    const names = Object.keys({ ...before, ...after }).filter((name) => name !== 'id');
    return firstOf(names, (name) => compare(before[name], after[name], `${path}.${name}`));
  }
  if (before === after) return null;

  const [old, now] = [textOf(before), textOf(after)];
  let at = 0;
  while (at < old.length && old[at] === now[at]) at += 1;
  return { path, before: excerpt(old, at), after: excerpt(now, at) };
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '(absent)');
}

function excerpt(text: string, at: number): string {
  const start = Math.max(0, at - LEAD);
  const end = start + EXCERPT;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}

function firstOf<Item>(items: Item[], find: (item: Item) => Place | null): Place | null {
  for (const item of items) {
    const place = find(item);
    if (place) return place;
  }
  return null;
}

function requestOf(captures: string, turn: Turn): JsonObject | null {
  const { body } = read(captures, turn, 'request');
  return isObject(body) ? body : null;
}

function read(captures: string, turn: Turn, side: Side): JsonObject {
  const text = turn.run_id && readTextIfPresent(join(captures, turn.run_id, fileName(turn, side)));
  return asObject(parseJson(text ?? ''));
}
