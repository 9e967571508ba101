import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import { asText } from '@blackbox/core/model/json';
import { openBaseUrl } from '@blackbox/core/model/route';
import { codexHomeOf } from '../codex/home.ts';
import { inert, print, say } from '../output/terminal.ts';
import { originOf } from '../settings.ts';
import { configFileIn, settingsIn } from './pointer.ts';
import { isInUse } from './remember.ts';
import type { SavedRoute } from './saved-route.ts';

export function lineFor(provider: string, url: string): string {
  return `${provider === 'openai' ? 'openai_base_url' : 'base_url'} = ${JSON.stringify(url)}`;
}

export function undoOf({ earlier }: SavedRoute): string {
  if (earlier === null) return 'remove that line';
  const rest = earlier.isWhole ? '' : ', with its password or query';
  return `set it back to ${earlier.url}${rest}`;
}

export function printInstructions(route: SavedRoute): void {
  const { provider, earlier, port } = route;
  const file = configFileIn(route.codexHome);
  const place = provider === 'openai' ? 'at the top of' : `in the table of provider "${provider}" in`;
  const instead = earlier ? ', in place of the one that is there' : '';
  const lead = isInUse(route)
    ? `This line in ${file} routes Codex Desktop, the IDE extension and plain \`codex\`:`
    : `To record Codex Desktop, the IDE extension and plain \`codex\`, put this line ${place} ${file}${instead}, and restart them:`;

  print(inert(lead));
  print(`\n  ${lineFor(provider, openBaseUrl(port))}\n`);
  print(inert(`To undo: ${undoOf(route)}, restart them, and run \`blackbox down\`.`));
}

/** What the user might take for granted of this route, and should not. */
export function warnAbout(route: SavedRoute, home: Home, settings: Config): void {
  const file = configFileIn(route.codexHome);
  const selected = asText(settingsIn(file).model_provider) ?? route.provider;
  const isInSettingsFile =
    settings.upstream !== undefined && originOf('upstream', home) !== 'BLACKBOX_UPSTREAM';

  if ((route.chosen ?? route.earlier)?.isWhole === false && !isInSettingsFile) {
    say(
      "The upstream's password or query is not saved. " +
        `For the route to outlive this recorder, set \`upstream\` to the whole URL in ${home.config}.`,
    );
  }
  if (selected !== route.provider || codexHomeOf(process.env, process.cwd()) !== route.codexHome) {
    say(
      `The one route stays with provider "${route.provider}" in ${file}. To route another, undo that line first.`,
    );
  }
}
