import { existsSync } from 'node:fs';
import { release } from 'node:os';
import { codeOf, messageOf, UserError } from '@blackbox/core/model/errors';
import { isOlder } from '@blackbox/core/model/version';
import { withoutUrlSecrets } from '@blackbox/core/privacy/urls';
import type Dockerode from 'dockerode';
import { QUICKLY, runTool } from './tool.ts';

export type Network = 'host' | 'bridge';

/** What an engine says of itself. */
export interface EngineFacts {
  version: string;
  system: string;
  kernel: string;
  isPodman: boolean;
  isRootless: boolean;
}

export interface Engine extends EngineFacts {
  api: Dockerode;
}

export interface NoEngine {
  /** Why there is none to use, as the start of a sentence. */
  absent: string;
}

const USUAL_ENDPOINT = 'unix:///var/run/docker.sock';
/** From this version, a rootless engine's host network is the real host's. */
const FIRST_ROOTLESS = '29.5';

export async function findEngine(): Promise<Engine | NoEngine> {
  // dockerode knows nothing of contexts, by which Docker Desktop and Colima name their sockets.
  const context = await runTool(
    ['docker', 'context', 'inspect', '-f', '{{.Endpoints.docker.Host}}'],
    QUICKLY,
  );
  if (context.outcome === 'missing') return { absent: 'Docker is not installed' };

  const endpoint =
    context.lines.find((line) => /^\w+:\/\//.test(line)) ?? (process.env.DOCKER_HOST || USUAL_ENDPOINT);
  if (!endpoint.startsWith('unix://'))
    return { absent: `Docker is set to ${withoutUrlSecrets(endpoint)}, which is no socket on this machine` };

  const socketPath = endpoint.slice('unix://'.length);
  if (!existsSync(socketPath)) return { absent: 'Docker is not running' };
  try {
    return await connect(socketPath);
  } catch (error) {
    if (codeOf(error) === 'EACCES')
      return { absent: `This user may not open Docker's socket, ${socketPath}` };
    return { absent: `Docker does not answer (${messageOf(error)})` };
  }
}

/** The network on which this engine's containers can reach a listener on the host's 127.0.0.1. */
export function networkFor(engine: EngineFacts, hostKernel = release()): Network {
  // Under WSL, Docker Desktop shares the kernel but not the network.
  if (engine.kernel !== hostKernel || engine.system.includes('Docker Desktop')) return 'bridge';

  if (engine.isRootless && !engine.isPodman && isOlder(engine.version, FIRST_ROOTLESS)) {
    throw new UserError(
      `Containers of rootless Docker ${engine.version} cannot reach the recorder on 127.0.0.1. ` +
        `Upgrade to ${FIRST_ROOTLESS} or later, or use \`blackbox up --no-stack\`.`,
    );
  }
  return 'host';
}

async function connect(socketPath: string): Promise<Engine> {
  const { Docker } = await import('./dockerode.ts');
  // Unless told that there is no host, dockerode takes DOCKER_HOST's over the socket.
  const api = new Docker({ socketPath, host: undefined, timeout: QUICKLY.timeout });
  const [info, version] = await Promise.all([api.info(), api.version()]);
  return {
    api,
    version: version.Version,
    system: String(info.OperatingSystem),
    kernel: String(info.KernelVersion),
    isPodman: version.Components?.some(({ Name }) => Name.includes('Podman')) ?? false,
    isRootless: String(info.SecurityOptions).includes('name=rootless'),
  };
}
