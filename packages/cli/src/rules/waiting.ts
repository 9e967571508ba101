import type { WaitingView } from '@blackbox/core/api/views';
import { findHome } from '@blackbox/core/home/paths';
import type { WaitingAction } from '@blackbox/core/model/action';
import { formatDuration } from '@blackbox/core/model/format';
import { type Colors, inert } from '../output/terminal.ts';
import { findRecorder } from '../stack/client.ts';

/** Only a live recorder knows them. */
export async function waitingActions(): Promise<WaitingAction[]> {
  const recorder = await findRecorder(findHome());
  return recorder ? (await recorder.call<WaitingView>('GET', '/api/actions')).waiting : [];
}

export function describeWaiting(action: WaitingAction, colors: Colors): string {
  const { action_id, tool, folder, rule, reason, expires_at } = action;
  const left = `${formatDuration(expires_at - Date.now())} left`;
  return [
    `${colors.bold(action_id)} ${colors.dim(inert(`${tool} in ${folder} · ${left}`))}`,
    inert(`Rule ${rule}: ${reason}`),
    quoted(action),
  ].join('\n');
}

/** Whole, and with each line marked, so that no part of it can pass for Blackbox's own words. */
function quoted({ text }: WaitingAction): string {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => `  | ${inert(line)}`)
    .join('\n');
}
