import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import type { RecorderChange, RecorderState } from '@blackbox/core/recorder/protocol';
import type { RecorderClient } from '../stack/client.ts';
import { desktopOpening, SecretNotSaved, wantedOpening } from './opening.ts';
import { routeToRemember } from './remember.ts';
import { type SavedRoute, saveRoute } from './saved-route.ts';

/** Opens the route for Codex Desktop, in this recorder and in each one after it. */
export async function openDesktop(
  recorder: RecorderClient,
  home: Home,
  settings: Config,
): Promise<SavedRoute> {
  const route = { ...(await routeToRemember(home, settings, recorder.ports.proxy)), isOpen: true };
  if (route.port !== recorder.ports.proxy) {
    throw new UserError(
      `Codex's config names port ${route.port}, but the recorder is busy on ${recorder.ports.proxy}. Run this again when its runs have ended.`,
    );
  }
  await open(recorder, desktopOpening(home, settings, route));
  saveRoute(home, route);
  return route;
}

/** Brings the paths that belong to no run up to date with the settings, Codex's config and its login. */
export function reopen(recorder: RecorderClient, home: Home, settings: Config): Promise<void> {
  return open(recorder, wantedOpening(home, settings));
}

async function open(recorder: RecorderClient, opening: Promise<RecorderChange['open']>): Promise<void> {
  try {
    await recorder.call('PATCH', '/api/recorder', { open: await opening } satisfies RecorderChange);
  } catch (error) {
    if (!(error instanceof SecretNotSaved)) throw error;
    const { open_to: upstream } = await recorder.call<RecorderState>('GET', '/api/recorder');
    if (upstream === null) throw error;
  }
}
