import { LOOPBACK } from '@blackbox/core/home/address';
import { findHome } from '@blackbox/core/home/paths';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import type { RecorderChange, RecorderState } from '@blackbox/core/recorder/protocol';
import { printInstructions, warnAbout } from '../desktop/instructions.ts';
import { openDesktop, reopen } from '../desktop/open-route.ts';
import { inert, print, say } from '../output/terminal.ts';
import { loadSettings } from '../settings.ts';
import { findEngine } from '../stack/engine.ts';
import { keepRecorder } from '../stack/foreground.ts';
import { ensureRecorder, fits } from '../stack/recorder.ts';
import { remoteWriteFrom } from '../stack/remote-write.ts';
import { pageOf, SERVICE_NAMES, SERVICES } from '../stack/services.ts';
import type { StackOrder } from '../stack/stack.ts';

interface UpOptions {
  stack: boolean;
  grafana: boolean;
  desktop?: boolean;
  foreground?: boolean;
  remoteWrite?: string;
}

export async function up(options: UpOptions): Promise<void> {
  const home = findHome();
  const settings = await loadSettings(home);
  if (options.remoteWrite && !options.stack)
    throw new UserError(
      '--remote-write needs Prometheus, which --no-stack leaves out. Drop one of them.',
      EXIT.usage,
    );
  const remoteWrite = options.stack ? remoteWriteFrom(home, settings, options.remoteWrite) : null;

  const recorder = await ensureRecorder(home, settings);
  const desktop = options.desktop ? await openDesktop(recorder, home, settings) : null;
  if (!desktop) await reopen(recorder, home, settings);
  const state = await recorder.call<RecorderState>('PATCH', '/api/recorder', {
    resident: true,
  } satisfies RecorderChange);

  const proxyUrl = `http://${LOOPBACK}:${recorder.ports.proxy}`;
  printPlace('Proxy', state.open_to ? `${proxyUrl}/v1 forwards to ${state.open_to}` : proxyUrl);
  printPlace('Dashboard', `${recorder.apiUrl} (\`blackbox open\` signs you in)`);
  printPlace('Metrics', `${recorder.apiUrl}/metrics`);
  printPlace('Records', home.folder);

  for (const problem of state.problems) say(`The recorder has a problem. ${problem}`);
  if (!fits(recorder, settings)) {
    say(
      'This recorder has another version or other ports than you asked for. It is busy; run `blackbox up` again when its runs have ended.',
    );
  }

  if (options.stack) {
    const services = SERVICE_NAMES.filter((service) => options.grafana || service !== 'grafana');
    await upStack({ home, settings, services, recorderPort: recorder.ports.api, remoteWrite });
  }
  if (desktop) {
    print('');
    printInstructions(desktop);
    warnAbout(desktop, home, settings);
  } else {
    say('Ready. Start Codex with `blackbox run codex`.');
  }
  if (options.foreground) await keepRecorder(home, settings);
}

async function upStack(order: StackOrder): Promise<void> {
  const engine = await findEngine();
  if ('absent' in engine) {
    if (order.remoteWrite)
      throw new UserError(`${engine.absent}, and remote write needs Prometheus. The recorder is up.`);
    return say(`${engine.absent}, so Prometheus and Grafana are left out. The recorder works without them.`);
  }

  say(`Starting ${order.services.map((service) => SERVICES[service].title).join(' and ')}.`);
  const { startStack } = await import('../stack/stack.ts');
  const { services, ports, remoteWrite, failures } = await startStack(engine, order);

  for (const service of services.filter((service) => !failures.has(service)))
    printPlace(SERVICES[service].title, pageOf(service, ports[service].port));
  if (remoteWrite && !failures.has('prometheus')) printPlace('Sending to', remoteWrite);
  if (failures.size === 0) return;

  const causes = [...failures].map(([service, cause]) => `${SERVICES[service].title} is not ready. ${cause}`);
  const without = failures.has('prometheus') ? '--no-stack' : '--no-grafana';
  throw new UserError(
    [...causes, `What is listed above is up. To go without the rest, add ${without}.`].join('\n'),
  );
}

function printPlace(name: string, place: string): void {
  print(`${name.padEnd(12)}${inert(place)}`);
}
