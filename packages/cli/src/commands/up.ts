import { LOOPBACK } from '@blackbox/core/home/address';
import { findHome } from '@blackbox/core/home/paths';
import type { RecorderChange, RecorderState } from '@blackbox/core/recorder/protocol';
import { inert, print, say } from '../output/terminal.ts';
import { loadSettings } from '../settings.ts';
import { ensureRecorder, fits, openUpstream } from '../stack/recorder.ts';

export interface UpOptions {
  stack: boolean;
}

export async function up(_options: UpOptions): Promise<void> {
  const home = findHome();
  const settings = await loadSettings(home);
  const recorder = await ensureRecorder(home, settings);
  await openUpstream(recorder, settings);
  const state = await recorder.call<RecorderState>('PATCH', '/api/recorder', {
    resident: true,
  } satisfies RecorderChange);

  const proxyUrl = `http://${LOOPBACK}:${recorder.ports.proxy}`;
  printPlace('Recorder', state.open_to ? `${proxyUrl}/v1 forwards to ${state.open_to}` : proxyUrl);
  printPlace('Metrics', `${recorder.apiUrl}/metrics`);
  printPlace('Records', home.folder);

  for (const problem of state.problems) say(`The recorder has a problem. ${problem}`);
  if (!fits(recorder, settings)) {
    say(
      'This recorder has another version or other ports than you asked for. It is busy; run `blackbox up` again when its runs have ended.',
    );
  }
  say('Ready. Start Codex with `blackbox run codex`.');
}

function printPlace(name: string, place: string): void {
  print(`${name.padEnd(12)}${inert(place)}`);
}
