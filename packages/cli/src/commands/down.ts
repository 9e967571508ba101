import { findHome, type Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { plural } from '@blackbox/core/model/format';
import type { RecorderState } from '@blackbox/core/recorder/protocol';
import { undoOf } from '../desktop/instructions.ts';
import { findPointer, nameOf, type Pointer, pointerTo } from '../desktop/pointer.ts';
import { readRoute, saveRoute } from '../desktop/saved-route.ts';
import { inert, say } from '../output/terminal.ts';
import { findRecorder } from '../stack/client.ts';
import { findEngine } from '../stack/engine.ts';
import { forgetResidence, stopRunningRecorder } from '../stack/recorder.ts';
import { readStack } from '../stack/saved-stack.ts';

export async function down({ force = false }: { force?: boolean }): Promise<void> {
  const home = findHome();
  const recorder = await findRecorder(home);
  const pointer = recorder ? pointerTo(recorder.ports.proxy, home) : findPointer(home, {});
  if (recorder && pointer && !force)
    throw new UserError(
      `${stranded(pointer)}\nFirst ${undoFor(pointer, home)} and restart Codex, or add --force.`,
    );

  const answer = await stopRunningRecorder(home, force);
  if (answer?.stopped === false)
    throw new UserError(`${whatIsLive(answer)}\nWait for the end, or add --force.`);

  for (const problem of answer?.problems ?? []) say(`The recorder had a problem. ${problem}`);
  forgetResidence(home);
  say(answer ? `The recorder has stopped. Records are kept in ${home.folder}.` : 'No recorder was running.');
  if (pointer) say(`${stranded(pointer)}\nRun \`blackbox up\`, or ${undoFor(pointer, home)}.`);
  else closeDesktopRoute(home);
  if (readStack(home).services.length > 0) await downStack(home);
}

function stranded(pointer: Pointer): string {
  return `Codex waits forever on a proxy that is down, and ${nameOf(pointer)} points at this one.`;
}

function undoFor({ provider }: Pointer, home: Home): string {
  const route = readRoute(home);
  return route?.provider === provider ? undoOf(route) : 'undo that line';
}

function closeDesktopRoute(home: Home): void {
  const route = readRoute(home);
  if (route?.isOpen) saveRoute(home, { ...route, isOpen: false });
}

async function downStack(home: Home): Promise<void> {
  const engine = await findEngine();
  if ('absent' in engine)
    return say(`${engine.absent}, so the containers are left. Run \`blackbox down\` again when it answers.`);

  await (await import('../stack/stack.ts')).stopStack(home);
  say('The containers have stopped. Their volumes, with the metrics, are kept.');
}

function whatIsLive({ live_runs: runs, turns_in_flight: turns }: RecorderState): string {
  if (runs.length === 0) return `The recorder has ${plural(turns, 'turn')} in flight.`;
  const lines = runs.map(({ label, project }) => inert(`  ${label ? `${label}, ` : ''}in ${project}`));
  return [`The recorder has ${plural(runs.length, 'live run')}:`, ...lines].join('\n');
}
