import type { Config } from '@blackbox/core/home/config-schema';
import { findHome, type Home } from '@blackbox/core/home/paths';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { openBaseUrl, routeBaseUrl } from '@blackbox/core/model/route';
import { withoutUrlSecrets } from '@blackbox/core/privacy/urls';
import { quote } from 'shell-quote';
import { planLaunch } from '../codex/launch.ts';
import { lineFor, printInstructions, undoOf, warnAbout } from '../desktop/instructions.ts';
import { configFileIn } from '../desktop/pointer.ts';
import { isInUse, routeToRemember } from '../desktop/remember.ts';
import { detourOf, readRoute, saveRoute } from '../desktop/saved-route.ts';
import type { JsonOption } from '../options.ts';
import { table } from '../output/table.ts';
import { inert, print, printJson, say } from '../output/terminal.ts';
import { loadSettings } from '../settings.ts';
import { refuseMistypedFlags } from '../spelling.ts';
import { findRecorder } from '../stack/client.ts';
import { tryPort } from '../stack/ports.ts';
import { wishedPorts } from '../stack/recorder.ts';

export async function configCodex(
  args: string[],
  options: JsonOption & { desktop?: boolean },
): Promise<void> {
  refuseMistypedFlags(args, ['--desktop', '--json']);
  if (options.desktop && args.length > 0)
    throw new UserError("Codex Desktop takes no arguments of Codex's. Drop them, or --desktop.", EXIT.usage);

  const home = findHome();
  const settings = await loadSettings(home);
  const wish = wishedPorts(home, settings).proxy;
  const port = wish.setBy ? wish.port : ((await findRecorder(home))?.ports.proxy ?? (await tryPort(wish)));
  if (options.desktop) return showDesktopLine(home, settings, port, options);

  const launch = await planLaunch({
    command: 'codex',
    args,
    env: process.env,
    cwd: process.cwd(),
    cacheFolder: home.cache,
    detour: detourOf(readRoute(home), settings),
  });
  if (launch.rejection)
    throw new UserError(`${launch.rejection}. Correct it; starting \`codex\` shows the mistake.`, EXIT.usage);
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

async function showDesktopLine(
  home: Home,
  settings: Config,
  port: number,
  { json }: JsonOption,
): Promise<void> {
  const saved = readRoute(home);
  const route = saved?.isOpen ? saved : await routeToRemember(home, settings, port);
  // The user may add the line before `up --desktop`, which could then no longer see the upstream.
  if (!route.isOpen) saveRoute(home, route);
  warnAbout(route, home, settings);

  if (json) {
    return printJson({
      schema: 1,
      file: configFileIn(route.codexHome),
      provider: route.provider,
      line: lineFor(route.provider, openBaseUrl(route.port)),
      undo: undoOf(route),
      in_place: isInUse(route),
    });
  }
  printInstructions(route);
  if (!route.isOpen) say('The route is closed until you run `blackbox up --desktop`.');
}
