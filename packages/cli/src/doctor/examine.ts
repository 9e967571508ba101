import type { Home } from '@blackbox/core/home/paths';
import { messageOf, UserError } from '@blackbox/core/model/errors';
import { detourOf, readRoute } from '../desktop/saved-route.ts';
import { loadSettings } from '../settings.ts';
import { findRecorder } from '../stack/client.ts';
import { findEngine } from '../stack/engine.ts';
import { readStack } from '../stack/saved-stack.ts';
import { type Check, failed, type Machine, type Outcome } from './check.ts';
import { chatgptBaseUrl } from './checks/chatgpt-base-url.ts';
import { codexConfig } from './checks/codex-config.ts';
import { codexVersion } from './checks/codex-version.ts';
import { compose } from './checks/compose.ts';
import { container } from './checks/container.ts';
import { contextWindow } from './checks/context-window.ts';
import { dataFolder } from './checks/data-folder.ts';
import { dataSource } from './checks/data-source.ts';
import { database } from './checks/database.ts';
import { desktop } from './checks/desktop.ts';
import { docker } from './checks/docker.ts';
import { keyOverride } from './checks/key-override.ts';
import { localContext } from './checks/local-context.ts';
import { login } from './checks/login.ts';
import { managedConfig } from './checks/managed-config.ts';
import { node } from './checks/node.ts';
import { ports } from './checks/ports.ts';
import { proxyVariables } from './checks/proxy-variables.ts';
import { recorder } from './checks/recorder.ts';
import { remoteWrite } from './checks/remote-write.ts';
import { scrape } from './checks/scrape.ts';
import { settings } from './checks/settings.ts';
import { sqlite } from './checks/sqlite.ts';
import { upstream } from './checks/upstream.ts';
import { wireApi } from './checks/wire-api.ts';
import { findTarget, readSetup } from './codex-setup.ts';

export interface CheckResult extends Outcome {
  name: string;
}

/** In the order shown: each rests on those before it. */
const CHECKS: Check[] = [
  node,
  sqlite,
  dataFolder,
  database,
  settings,
  ports,
  recorder,
  codexVersion,
  codexConfig,
  wireApi,
  managedConfig,
  login,
  keyOverride,
  proxyVariables,
  upstream,
  desktop,
  chatgptBaseUrl,
  contextWindow,
  localContext,
  docker,
  compose,
  container('prometheus'),
  scrape,
  remoteWrite,
  container('grafana'),
  dataSource,
];

/** `codexArgs` are those that the user would start Codex with, such as a profile. */
export function examine(home: Home, codexArgs: string[]): Promise<CheckResult[]> {
  const machine: Machine = {
    home,
    settings: lazily(() => loadSettings(home).catch(() => ({}))),
    recorder: lazily(() => findRecorder(home)),
    engine: lazily(findEngine),
    stack: lazily(() => readStack(home)),
    codex: lazily(async () =>
      readSetup(codexArgs, { detour: detourOf(readRoute(home), await machine.settings()) }),
    ),
    target: lazily(async () => findTarget(await machine.codex())),
  };
  return Promise.all(
    CHECKS.map(async (check) => ({ name: check.name, ...(await outcomeOf(check, machine)) })),
  );
}

async function outcomeOf(check: Check, machine: Machine): Promise<Outcome> {
  try {
    return await check.run(machine);
  } catch (error) {
    // An error meant for the user ends with its next step.
    const parts = error instanceof UserError ? /^(.+\.) (\S.*)$/s.exec(error.message) : null;
    return failed(
      parts?.[1] ?? messageOf(error),
      parts?.[2] ?? 'Mend that, and run `blackbox doctor` again.',
    );
  }
}

function lazily<Value>(find: () => Value): () => Value {
  let found: Value | undefined;
  return () => {
    found ??= find();
    return found;
  };
}
