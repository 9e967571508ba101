import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { addsFile, says } from '@blackbox/simulator/reply';
import type { ModelRequest } from '@blackbox/simulator/request';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { expect, onTestFinished, test } from 'vitest';
import { startRig, TRANSPORTS } from './fixtures/rig.ts';
import { endToEnd } from './fixtures/wire.ts';

const scenario = () =>
  story([
    addsFile('note.txt', 'héllo', { headers: { 'x-codex-turn-state': 'sticky' } }),
    says('Dône.', { deltas: 3 }),
  ]);

/** Without the ids and times that differ from one run to the next. */
function comparable(text: string): string {
  return text
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, 'ID')
    .replace(/\b1\d{9}(\d{3}|\.\d+)?\b/g, '0')
    .replace(/Wall time:? [\d.]+/g, 'Wall time');
}

/** Parsed, since Codex writes some keys in an order that differs from run to run. */
function seen({ transport, url, headers, text }: ModelRequest) {
  const parsed = (json: string) => JSON.parse(comparable(json));
  return { transport, url, headers: parsed(JSON.stringify(endToEnd(headers))), body: parsed(text) };
}

const cases = ['apikey', 'chatgpt'].flatMap((login) => TRANSPORTS.map((transport) => [login, transport]));

test.each(cases)(
  'Codex sends and prints the same with and without Blackbox, with %s over %s',
  async (login, transport) => {
    const options = { idPrefix: 'same', websocket: transport === 'sse' ? 426 : 'accept' };
    const rig = await startRig(scenario(), { login, simulator: options });
    const args = ['--json', 'Do the task.'];

    const alone = await rig.codex(['exec', '--sandbox', 'workspace-write', ...args]);
    rmSync(join(rig.project, 'note.txt'));
    await rig.simulator.close();
    const again = await startSimulator(scenario(), { ...options, port: rig.simulator.port });
    onTestFinished(again.close);
    const recorded = await rig.exec([], args);

    expect(rig.turns()).toMatchObject([{ transport }, { transport }]);
    expect(again.requests.map(seen)).toEqual(rig.simulator.requests.map(seen));
    expect([recorded.code, comparable(recorded.stdout)]).toEqual([0, comparable(alone.stdout)]);
  },
);
