import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { readAddress } from '@blackbox/core/home/address';
import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import { messageOf } from '@blackbox/core/model/errors';
import { loginFile } from '../codex/login.ts';
import { reopen } from '../desktop/open-route.ts';
import { readRoute } from '../desktop/saved-route.ts';
import { say } from '../output/terminal.ts';
import { findRecorder, type RecorderClient } from './client.ts';
import { ensureRecorder, stopRunningRecorder } from './recorder.ts';

const POLL_MS = 1000;
// As long as a workspace's region is cached.
const REFRESH_MS = 60 * 60 * 1000;
const RETRY_MS = 30_000;

/**
 * Keeps a recorder running until `down` or a signal. It need not be this process's child, so a service
 * can start while runs are live, and a newer Blackbox can replace the recorder under it.
 */
export async function keepRecorder(home: Home, settings: Config): Promise<void> {
  let isEnding = false;
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
    process.on(signal, () => {
      isEnding = true;
    });
  }
  const refresh = routeRefresher(home, settings);

  for (await sleep(POLL_MS); !isEnding; await sleep(POLL_MS)) {
    const recorder = await findRecorder(home);
    if (!readAddress(home)?.resident) return say('`blackbox down` has stopped the recorder.');
    if (recorder) {
      await refresh(recorder);
    } else if (!isEnding) {
      say(`The recorder has ended, and is started again. ${home.log} may say why.`);
      await ensureRecorder(home, settings);
    }
  }
  await stopRunningRecorder(home, true);
  say('The recorder has stopped.');
}

/** Looks the Desktop route up again when the login changes, and when it has grown old. */
function routeRefresher(home: Home, settings: Config): (recorder: RecorderClient) => Promise<void> {
  let seenLogin: number | undefined;
  let dueAt = 0;

  return async (recorder) => {
    const route = readRoute(home);
    if (!route?.isOpen) return;
    const login = statSync(loginFile({ home: route.codexHome }), { throwIfNoEntry: false })?.mtimeMs;
    if (login === seenLogin && Date.now() < dueAt) return;

    seenLogin = login;
    try {
      await reopen(recorder, home, settings);
      dueAt = Date.now() + REFRESH_MS;
    } catch (error) {
      say(`The route stays as it was. ${messageOf(error)}`);
      dueAt = Date.now() + RETRY_MS;
    }
  };
}
