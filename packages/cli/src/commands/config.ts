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
  const { addedArgs, addedEnv } = launch.through((name) => routeBaseUrl(port, 'RUN', name));
  const providers = launch.providers.map(({ id, selected, responsesUrl }) => ({
    id,
    selected,
    url: withoutUrlSecrets(responsesUrl),
  }));

  if (options.json) return printJson({ schema: 1, arguments: addedArgs, environment: addedEnv, providers });

  print('`blackbox run` adds these, with a new random RUN each time:\n');
  for (const [name, value] of Object.entries(addedEnv)) print(inert(`  ${name}=${value}`));
  for (let index = 0; index < addedArgs.length; index += 2)
    print(inert(`  ${quote(addedArgs.slice(index, index + 2))}`));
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
