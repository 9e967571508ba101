import type { Turn } from './turn.ts';

export function withoutSnapshotDate(model: string): string {
  return model.replace(/-\d{4}-?\d{2}-?\d{2}$/, '');
}

/**
 * The model that should have answered, where another did. Local servers answer with aliases, so for a
 * name outside Codex's catalogue only a change from the name served before counts.
 */
export function displacedModel(turn: Turn, servedBefore: string | null): string | null {
  const expected = turn.known_model ? turn.requested_model : servedBefore;
  if (expected === null || turn.served_model === null) return null;
  const plain = (model: string): string => withoutSnapshotDate(model).toLowerCase();
  return plain(expected) === plain(turn.served_model) ? null : expected;
}
