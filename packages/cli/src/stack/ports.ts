import { once } from 'node:events';
import { createServer } from 'node:net';
import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import { listen, type PortWish } from '@blackbox/core/recorder/listen';
import { say } from '../output/terminal.ts';
import { originOf } from '../settings.ts';
import type { Container } from './containers.ts';
import type { ServicePort } from './saved-stack.ts';
import { SERVICES, type Service } from './services.ts';

interface PortChoice {
  service: Service;
  saved: ServicePort;
  container: Container | null;
}

/** A default that is taken moves; a port that the user set fails instead. */
export async function choosePort(home: Home, settings: Config, choice: PortChoice): Promise<ServicePort> {
  const { service, saved, container } = choice;
  const { title, defaultPort } = SERVICES[service];
  const chosen = settings[`${service}_port`];
  const fixed = chosen !== undefined;
  const wished = chosen ?? (saved.fixed ? defaultPort : saved.port);
  if (container?.state === 'running' && container.port === wished) return { port: wished, fixed };

  const port = await tryPort({ port: wished, setBy: fixed ? originOf(`${service}_port`, home) : null });
  if (port !== wished) say(`Port ${wished} is taken, so ${title} has moved to ${port}.`);
  return { port, fixed };
}

/** The port that a listener with this wish would get now. */
export async function tryPort(wish: PortWish): Promise<number> {
  const trial = createServer((socket) => socket.destroy());
  const port = await listen(trial, wish);
  await once(trial.close(), 'close');
  return port;
}
