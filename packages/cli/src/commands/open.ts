import { findHome } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { print, say } from '../output/terminal.ts';
import { loadSettings } from '../settings.ts';
import { showInBrowser, signInUrl } from '../stack/dashboard.ts';
import { ensureRecorder } from '../stack/recorder.ts';

export async function open(options: { print?: boolean }): Promise<void> {
  const home = findHome();
  const recorder = await ensureRecorder(home, await loadSettings(home));

  if (options.print) {
    print(await signInUrl(recorder));
  } else if (await showInBrowser(await signInUrl(recorder))) {
    say(`Opened ${recorder.apiUrl} in your browser.`);
  } else if (process.stdout.isTTY) {
    say('No browser opened. This URL signs you in, once, within two minutes:');
    print(await signInUrl(recorder));
  } else {
    throw new UserError(
      'No browser opened. Set BROWSER to one, or get the URL with `blackbox open --print`.',
    );
  }
}
