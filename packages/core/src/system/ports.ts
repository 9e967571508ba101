import { spawnSync } from 'node:child_process';

/** Who listens on a port, as far as the system tells: `ss` on Linux, `lsof` on macOS. */
export function holderOfPort(port: number): string {
  const bySs = /\(\("(?<name>[^"]+)",pid=(?<pid>\d+)/.exec(output('ss', '-Hltnp', `sport = :${port}`));
  const holder =
    bySs ??
    /^p(?<pid>\d+)\nc(?<name>.+)/m.exec(output('lsof', '-nP', '-Fpc', `-iTCP:${port}`, '-sTCP:LISTEN'));
  return holder ? `${holder.groups?.name} (pid ${holder.groups?.pid})` : 'another program';
}

function output(command: string, ...args: string[]): string {
  return spawnSync(command, args, { encoding: 'utf8', timeout: 3000 }).stdout ?? '';
}
