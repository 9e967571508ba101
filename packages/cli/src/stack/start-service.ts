import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { say } from '../output/terminal.ts';
import { type Compose, runCompose } from './compose.ts';
import { findContainer, logOf } from './containers.ts';
import type { Engine } from './engine.ts';
import { dashboardProblem, scrapeProblem } from './probes.ts';
import type { SavedStack } from './saved-stack.ts';
import { SERVICES, type Service } from './services.ts';
import { complaintIn } from './tool.ts';

export interface Launch {
  home: Home;
  engine: Engine;
  compose: Compose;
  stack: SavedStack;
  recorderPort: number;
  /** What the Compose files read. */
  variables: NodeJS.ProcessEnv;
}

const POLL_MS = 250;
const PROGRESS_EVERY_MS = 3000;
const PULL_STEP = /\b(Pulling|Downloading|Extracting)\b/;

/** Compose leaves a container alone when nothing about it has changed. */
export async function startService(launch: Launch, service: Service): Promise<void> {
  const { home, compose, stack, variables } = launch;
  const { outcome, lines } = await runCompose(compose, home, stack.network, ['up', '--detach', service], {
    env: variables,
    onLine: pullProgress(service),
  });
  if (outcome === 'done') return;

  const imageFailed =
    lines.some((line) => /Pulling|reference format/.test(line)) && !lines.some((line) => /Pulled/.test(line));
  const fix = imageFailed
    ? `Check that Docker can reach the image's registry, or name another image in BLACKBOX_${service.toUpperCase()}_IMAGE.`
    : 'Mend that, and run `blackbox up` again.';
  throw new UserError(`${complaintIn(lines)}\n${fix}`);
}

/** Prometheus is ready once it has scraped the recorder; Grafana, once it serves the dashboard. */
export async function awaitService(
  { home, engine, stack, recorderPort }: Launch,
  service: Service,
): Promise<void> {
  const { port } = stack.ports[service];
  const deadline = performance.now() + SERVICES[service].startsWithinMs;
  let restartsAtFirst: number | undefined;

  for (; ; await sleep(POLL_MS)) {
    const container = await findContainer(engine, home, service);
    if (!container) throw new UserError('Its container was removed.\nRun `blackbox up` again.');

    const fix = `See \`docker logs ${container.name}\`, and run \`blackbox up\` again.`;
    restartsAtFirst ??= container.restarts;
    if (container.state !== 'running' || container.restarts > restartsAtFirst)
      throw new UserError(`Its container stops: ${complaintIn(await logOf(container))}\n${fix}`);

    const problem = await (service === 'grafana'
      ? dashboardProblem(port)
      : scrapeProblem(port, recorderPort));
    if (problem === null) return;
    if (performance.now() > deadline) throw new UserError(`${problem}\n${fix}`);
  }
}

// Compose writes a line for each few kilobytes of each layer.
function pullProgress(service: Service): (line: string) => void {
  let lastShown = Number.NEGATIVE_INFINITY;
  return (line) => {
    if (!PULL_STEP.test(line) || performance.now() - lastShown < PROGRESS_EVERY_MS) return;
    lastShown = performance.now();
    say(`${SERVICES[service].title}: ${line}`);
  };
}
