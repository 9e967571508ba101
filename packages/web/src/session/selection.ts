import type { Turn } from '@blackbox/core/model/turn';
import { query, setQuery } from '../shell/address.tsx';
import type { FlightRecord } from './record.ts';

/** The turn that the address names. A component that calls this follows the address. */
export function selectedTurn({ turns }: FlightRecord): Turn | undefined {
  return turns[Number(query.value.get('turn')) - 1];
}

export function select({ numbers }: FlightRecord, turn: Turn | undefined): void {
  setQuery({ turn: turn ? String(numbers.get(turn.id)) : null });
}

/** Moves the selection along `turns`. From outside them, it goes to the first. */
export function selectAlong(record: FlightRecord, turns: Turn[], step: number): void {
  const current = selectedTurn(record);
  const index = current ? turns.indexOf(current) : -1;
  const next = index < 0 && Number.isFinite(step) ? 0 : index + step;
  select(record, turns[Math.max(0, Math.min(turns.length - 1, next))]);
}
