import { findHome } from '@blackbox/core/home/paths';
import { routeBaseUrl } from '@blackbox/core/model/route';
import { withoutUrlSecrets } from '@blackbox/core/privacy/urls';
import { quote } from 'shell-quote';
import { planLaunch } from '../codex/launch.ts';
import type { JsonOption } from '../options.ts';
import { table } from '../output/table.ts';
import { inert, print, printJson } from '../output/terminal.ts';
import { loadSettings } from '../settings.ts';
import { findRecorder } from '../stack/client.ts';
import { wishedPorts } from '../stack/recorder.ts';

export async function configCodex(args: string[], options: JsonOption): Promise<void> {
  const home = findHome();
  const wish = wishedPorts(home, await loadSettings(home)).proxy;
  const port = wish.setBy ? wish.port : ((await findRecorder(home))?.ports.proxy ?? wish.port);
  const launch = await planLaunch({
    command: 'codex',
    args,
    env: process.env,
    cwd: process.cwd(),
    cacheFolder: home.cache,
  });
  const { shownArgs, addedEnv } = launch.through((name) => routeBaseUrl(port, 'RUN', name));
  // One of them hands on the user's own URL for a local server.
  const environment = Object.fromEntries(
    Object.entries(addedEnv).map(([name, value]) => [name, withoutUrlSecrets(value)]),
  );
  const providers = launch.providers.map(({ id, selected, responsesUrl }) => ({
    id,
    selected,
    url: withoutUrlSecrets(responsesUrl),
  }));

  if (options.json) return printJson({ schema: 1, arguments: shownArgs, environment, providers });

  print('`blackbox run` adds these, with a new random RUN each time:\n');
  for (const [name, value] of Object.entries(environment)) print(inert(`  ${name}=${value}`));
  for (let index = 0; index < shownArgs.length; index += 2)
    print(inert(`  ${quote(shownArgs.slice(index, index + 2))}`));
  print('');
  print(
    table(
      [
        { title: 'PROVIDER', cell: ({ id, selected }) => (selected ? `${id} (in use)` : id) },
        { title: 'MODEL REQUESTS GO TO', cell: ({ url }) => url },
      ],
      providers,
    ),
  );
}
