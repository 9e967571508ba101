import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK } from '@blackbox/core/home/address';
import type { Config } from '@blackbox/core/home/config-schema';
import { type Home, PRIVATE_FOLDER } from '@blackbox/core/home/paths';
import { messageOf, UserError } from '@blackbox/core/model/errors';
import { withoutUrlSecrets } from '@blackbox/core/privacy/urls';
import { takeLock } from '@blackbox/core/store/database';
import { say } from '../output/terminal.ts';
import { findCompose, runCompose } from './compose.ts';
import { findContainer } from './containers.ts';
import { type Engine, networkFor } from './engine.ts';
import { choosePort } from './ports.ts';
import type { RemoteWrite } from './remote-write.ts';
import { readStack, type SavedStack, saveStack } from './saved-stack.ts';
import { saveScrapeTarget } from './scrape-target.ts';
import type { Service } from './services.ts';
import { removeStagedSecret, stageFiles } from './staging.ts';
import { awaitService, type Launch, startService } from './start-service.ts';
import { complaintIn } from './tool.ts';

export interface StackOrder {
  home: Home;
  settings: Config;
  services: Service[];
  recorderPort: number;
  remoteWrite: RemoteWrite | null;
}

interface StartedStack extends SavedStack {
  /** The cause and the fix, for each service that is not ready. */
  failures: Map<Service, string>;
}

const LOCK_POLL_MS = 250;

/** Each service takes each step by itself, so that one that fails leaves the other up. */
export function startStack(engine: Engine, order: StackOrder): Promise<StartedStack> {
  const { home, settings, services, recorderPort, remoteWrite } = order;
  const failures = new Map<Service, string>();

  async function forEachService(step: (service: Service) => Promise<void>): Promise<void> {
    for (const service of services.filter((service) => !failures.has(service)))
      await step(service).catch((error) => failures.set(service, messageOf(error)));
  }

  return exclusively(home, async () => {
    const network = networkFor(engine);
    const compose = await findCompose();
    const before = readStack(home);
    const stack = {
      ...before,
      services,
      network,
      remoteWrite: remoteWrite && withoutUrlSecrets(remoteWrite.url),
    };

    await forEachService(async (service) => {
      const container = await findContainer(engine, home, service);
      stack.ports[service] = await choosePort(home, settings, {
        service,
        saved: before.ports[service],
        container,
      });
    });

    const digests = stageFiles(home, remoteWrite);
    const recorderHost = network === 'host' ? LOOPBACK : 'host.docker.internal';
    saveScrapeTarget(home, `${recorderHost}:${recorderPort}`, settings.host_label ?? hostname());
    saveStack(home, stack);
    if (before.remoteWrite && !remoteWrite)
      say(
        `Samples no longer go to ${before.remoteWrite}. To keep that on, set remote_write in ${home.config}.`,
      );

    const variables = variablesFor(stack, settings, digests);
    const launch: Launch = { home, engine, compose, stack, recorderPort, variables };
    await forEachService((service) => startService(launch, service));
    await forEachService((service) => awaitService(launch, service));
    return { ...stack, failures };
  });
}

/** Removes the containers. Their volumes stay, and with them the history. */
export function stopStack(home: Home): Promise<void> {
  return exclusively(home, async () => {
    const stack = readStack(home);
    const { outcome, lines } = await runCompose(await findCompose(), home, stack.network, ['down']);
    if (outcome !== 'done')
      throw new UserError(
        `Compose cannot stop the stack. ${complaintIn(lines)}\nRun \`blackbox down\` again.`,
      );

    removeStagedSecret(home);
    saveStack(home, { ...stack, services: [] });
  });
}

function variablesFor(
  stack: SavedStack,
  settings: Config,
  digests: Record<Service, string>,
): NodeJS.ProcessEnv {
  return {
    BLACKBOX_PROMETHEUS_IMAGE: settings.prometheus_image,
    BLACKBOX_PROMETHEUS_PORT: String(stack.ports.prometheus.port),
    BLACKBOX_GRAFANA_IMAGE: settings.grafana_image,
    BLACKBOX_GRAFANA_PORT: String(stack.ports.grafana.port),
    BLACKBOX_STACK_LISTEN: stack.network === 'host' ? LOOPBACK : '0.0.0.0',
    BLACKBOX_STACK_PROMETHEUS_FILES: digests.prometheus,
    BLACKBOX_STACK_GRAFANA_FILES: digests.grafana,
  };
}

// Two Compose commands at once would each create the same container.
async function exclusively<Result>(home: Home, work: () => Promise<Result>): Promise<Result> {
  mkdirSync(home.stack, { recursive: true, mode: PRIVATE_FOLDER });
  const path = join(home.stack, 'lock');

  let lock = takeLock(path);
  if (!lock) say('Waiting for another `blackbox up` or `down` to finish.');
  while (!lock) {
    await sleep(LOCK_POLL_MS);
    lock = takeLock(path);
  }
  try {
    return await work();
  } finally {
    lock.release();
  }
}
