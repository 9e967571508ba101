import { homeAt } from '@blackbox/core/home/paths';
import { ensureToken } from '@blackbox/core/home/token';
import { BLACKBOX } from '../contenders/recorder.ts';
import { freePort, output } from './processes.ts';
import { timeOnce } from './sampling.ts';
import type { Scratch } from './scratch.ts';

export const FIRST_VIEWS = {
  Now: '/api/now',
  'Overview, 7 days': '/api/overview?since=7d&timezone=Europe/Paris',
  'Overview, all': '/api/overview?timezone=Europe/Paris',
};

/** Times the page's files and then a view's JSON, each time from a recorder that has just started. */
export async function firstViewTimer(
  scratch: Scratch,
  home: string,
): Promise<(path: string) => Promise<number[]>> {
  const ports = {
    BLACKBOX_PROXY_PORT: String(await freePort()),
    BLACKBOX_API_PORT: String(await freePort()),
  };
  const env = { ...scratch.env, ...ports, BLACKBOX_HOME: home };
  const blackbox = (...args: string[]): Promise<string> =>
    output(process.execPath, [BLACKBOX, ...args], { env });
  const headers = { authorization: `Bearer ${ensureToken(homeAt(home))}` };
  scratch.onClose(() => blackbox('down'));

  async function get(path: string): Promise<void> {
    const response = await fetch(`http://127.0.0.1:${ports.BLACKBOX_API_PORT}${path}`, { headers });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body}`);
  }

  return async (path) => {
    await blackbox('up', '--no-stack');
    const time = await timeOnce(async () => {
      await get('/');
      await Promise.all([get('/main.js'), get('/main.css')]);
      await get('/api/challenge');
      await get(path);
    });
    await blackbox('down');
    return time;
  };
}
