import { openBaseUrl } from '@blackbox/core/model/route';
import type { RecorderState } from '@blackbox/core/recorder/protocol';
import { networkSettings } from '../../codex/network.ts';
import { lineFor } from '../../desktop/instructions.ts';
import { configFileIn, findPointer, nameOf, type Pointer, pointerTo } from '../../desktop/pointer.ts';
import { readRoute } from '../../desktop/saved-route.ts';
import { tryPort } from '../../stack/ports.ts';
import { wishedPorts } from '../../stack/recorder.ts';
import { type Check, failed, type Machine, type Outcome, ok, skipped, warning } from '../check.ts';

const FIX = 'Run `blackbox up --desktop`, or undo that line.';

export const desktop: Check = {
  name: 'desktop',
  async run(machine) {
    const pointer = await pointerOn(machine);
    if (!pointer) return unrouted(machine);

    const recorder = await machine.recorder();
    const points = `${nameOf(pointer)} points at port ${pointer.port}`;
    if (recorder?.ports.proxy !== pointer.port)
      return failed(`The route is dead: ${points}, where no recorder runs. Codex would wait forever.`, FIX);

    const { open_to: upstream, resident } = await recorder.call<RecorderState>('GET', '/api/recorder');
    if (upstream === null) return failed(`The route is closed: ${points}, which refuses it.`, FIX);
    if (!resident) return warning(`${points}, but this recorder exits when it is idle.`, FIX);

    const { proxy } = networkSettings(openBaseUrl(pointer.port), process.env, process.cwd());
    return proxy
      ? warning(`${points}, but Codex would ask ${proxy.variable} for it.`, 'Add 127.0.0.1 to NO_PROXY.')
      : ok(`${points}, which forwards to ${upstream}.`);
  },
};

async function pointerOn(machine: Machine): Promise<Pointer | null> {
  const { home } = machine;
  const settings = await machine.settings();
  const recorder = await machine.recorder();
  const known = findPointer(home, settings) ?? (recorder && pointerTo(recorder.ports.proxy, home));
  if (known || recorder) return known;

  // Where something else has the port, that is the user's own gateway.
  const { port } = wishedPorts(home, settings).proxy;
  const pointer = pointerTo(port, home);
  return pointer && (await tryPort({ port, setBy: null })) === port ? pointer : null;
}

function unrouted({ home }: Machine): Outcome {
  const route = readRoute(home);
  if (!route?.isOpen) return skipped('Only runs are recorded; `up --desktop` adds Codex Desktop.');
  return warning(
    `The route is open, but ${configFileIn(route.codexHome)} does not point at it.`,
    `Add ${lineFor(route.provider, openBaseUrl(route.port))}, or close the route with \`blackbox down\`.`,
  );
}
