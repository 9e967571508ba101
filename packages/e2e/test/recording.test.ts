import { addsFile, runs, says, spawnsAgent, waitsForAgent } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { CODEX_VERSIONS, startRig, TRANSPORTS } from './fixtures/rig.ts';

const work = () => story([runs('git status'), addsFile('note.txt', 'hello'), says('Done.')]);

describe.each(CODEX_VERSIONS)('Codex %s', (codexVersion) => {
  const cases = ['apikey', 'chatgpt'].flatMap((login) => TRANSPORTS.map((transport) => [login, transport]));

  test.each(cases)('totals equal what was served, with %s over %s', async (login, transport) => {
    const websocket = transport === 'sse' ? 426 : 'accept';
    const rig = await startRig(work(), { codexVersion, login, simulator: { websocket } });

    const result = await rig.exec();

    expect(result, result.stderr).toMatchObject({ code: 0, stdout: 'Done.\n' });
    expect(rig.simulator.served.turns).toBe(3);
    expect((await rig.json('status')).totals).toMatchObject({
      ...rig.simulator.served,
      turns_without_usage: 0,
    });
    expect(rig.turns().map((turn) => turn.transport)).toEqual([transport, transport, transport]);
    // Totals come from the replies. These show that each request was read, packed or not.
    const { requests } = rig.simulator;
    expect(requests.at(-1).headers['content-encoding'] === 'zstd').toBe(
      login === 'chatgpt' && transport === 'sse',
    );
    expect(rig.turns()).toMatchObject(
      Array(3).fill({ uninspected: null, requested_model: expect.any(String) }),
    );
  });
});

test.each(TRANSPORTS)("a subagent's turns count in its root session, over %s", async (transport) => {
  const scenario = story([spawnsAgent('helper'), waitsForAgent(), says('Done.')], {
    subagent: [runs('ls'), says('Mine is done.')],
  });
  const rig = await startRig(scenario, { transport });

  await rig.exec();

  const { sessions } = await rig.json('sessions');
  expect(sessions).toHaveLength(1);
  expect(sessions[0].totals).toMatchObject(rig.simulator.served);
  const helper = rig.turns().filter((turn) => turn.purpose === 'subagent');
  expect(helper).toMatchObject([{ depth: 1, parent_thread_id: sessions[0].session_id }, { depth: 1 }]);
  expect(rig.turns().filter((turn) => turn.purpose === 'poll')).toHaveLength(1);
});
