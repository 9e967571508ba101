import { once } from 'node:events';
import type { Home } from '@blackbox/core/home/paths';
import { messageOf } from '@blackbox/core/model/errors';
import { print, say } from '../output/terminal.ts';
import { findRecorder } from '../stack/client.ts';
import { signInUrl } from '../stack/dashboard.ts';
import { ensureRecorder } from '../stack/recorder.ts';

const KEEP_AWAKE_MS = 60_000;

/** Leaves the dashboard up until the user stops the demo. */
export async function showDashboard(home: Home, stop: AbortSignal): Promise<void> {
  const printUrl = async (): Promise<void> => print(await signInUrl(await ensureRecorder(home, {})));

  say('The dashboard shows these sessions until Ctrl-C.');
  say('This URL signs you in, once, within two minutes. Enter prints another.');
  await printUrl();
  process.stdin.on('data', () => printUrl().catch((error) => say(messageOf(error))));
  // Not made resident, so that the recorder leaves by itself should the demo be killed.
  const keepAwake = setInterval(findRecorder, KEEP_AWAKE_MS, home);

  if (!stop.aborted) await once(stop, 'abort');
  clearInterval(keepAwake);
  process.stdin.destroy();
}
