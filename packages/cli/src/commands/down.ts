import { findHome } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { plural } from '@blackbox/core/model/format';
import type { RecorderState } from '@blackbox/core/recorder/protocol';
import { say } from '../output/terminal.ts';
import { findRecorder } from '../stack/client.ts';
import { forgetResidence, stopRecorder } from '../stack/recorder.ts';

export async function down({ force = false }: { force?: boolean }): Promise<void> {
  const home = findHome();
  const recorder = await findRecorder(home);
  if (recorder) {
    const answer = await stopRecorder(recorder, home, force);
    if (!answer.stopped) throw new UserError(`${whatIsLive(answer)}\nWait for the end, or add --force.`);
  }
  forgetResidence(home);
  say(
    recorder ? `The recorder has stopped. Records are kept in ${home.folder}.` : 'No recorder was running.',
  );
}

function whatIsLive({ live_runs: runs = [], turns_in_flight: turns = 0 }: Partial<RecorderState>): string {
  if (runs.length === 0) return `The recorder has ${plural(turns, 'turn')} in flight.`;
  const lines = runs.map(({ label, project }) => `  ${label ? `${label}, ` : ''}in ${project}`);
  return [`The recorder has ${plural(runs.length, 'live run')}:`, ...lines].join('\n');
}
