import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import type { Network } from './engine.ts';
import { QUICKLY, runTool, type ToolOptions, type ToolResult } from './tool.ts';

export interface Compose {
  command: string[];
  version: string;
}

export async function findCompose(): Promise<Compose> {
  for (const command of [['docker', 'compose'], ['docker-compose']]) {
    const { outcome, lines } = await runTool([...command, 'version', '--short'], QUICKLY);
    if (outcome === 'done') return { command, version: lines.at(-1) ?? '' };
  }
  throw new UserError(
    'Docker answers, but neither `docker compose` nor `docker-compose` runs. ' +
      'Install the Compose plugin, or use `blackbox up --no-stack`.',
  );
}

/** Named after the data folder, so that no two folders share containers or volumes. */
export function projectOf(home: Home): string {
  return `codex-blackbox-${createHash('sha256').update(realpathSync(home.folder)).digest('hex').slice(0, 10)}`;
}

/** Runs Compose on the data folder's own copy of the files. */
export function runCompose(
  { command }: Compose,
  home: Home,
  network: Network,
  args: string[],
  options: ToolOptions = {},
): Promise<ToolResult> {
  const files = ['compose', network].flatMap((name) => [
    '--file',
    join(home.stack, 'compose', `${name}.yaml`),
  ]);
  // Compose settings in the caller's shell are meant for another project.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(COMPOSE|BLACKBOX)_/.test(name));
  const env = { ...Object.fromEntries(inherited), ...options.env };
  return runTool([...command, '--project-name', projectOf(home), ...files, ...args], { ...options, env });
}
