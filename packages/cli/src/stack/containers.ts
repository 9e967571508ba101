import type { Home } from '@blackbox/core/home/paths';
import { projectOf } from './compose.ts';
import type { Engine } from './engine.ts';
import type { Service } from './services.ts';
import { QUICKLY, runTool } from './tool.ts';

export interface Container {
  name: string;
  image: string;
  port: number;
  /** Docker's own word: `running`, `restarting`, `exited` and so on. */
  state: string;
  /** `starting`, `healthy` or `unhealthy`. */
  health: string | null;
  restarts: number;
}

export async function findContainer(
  { api }: Engine,
  home: Home,
  service: Service,
): Promise<Container | null> {
  const label = [`com.docker.compose.project=${projectOf(home)}`, `com.docker.compose.service=${service}`];
  const [found] = await api.listContainers({ all: true, filters: { label } });
  if (!found) return null;

  const { Name, Config, State, RestartCount } = await api.getContainer(found.Id).inspect();
  return {
    name: Name.replace(/^\//, ''),
    image: Config.Image,
    port: Number(Config.Labels['codex-blackbox.port']),
    state: State.Status,
    health: State.Health?.Status ?? null,
    restarts: RestartCount,
  };
}

export async function logOf({ name }: Container, since = '1h'): Promise<string[]> {
  return (await runTool(['docker', 'logs', '--tail', '50', '--since', since, name], QUICKLY)).lines;
}
