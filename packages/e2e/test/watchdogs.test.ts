import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { signalProcess } from '@blackbox/core/system/processes';
import { runs, says, stalls } from '@blackbox/simulator/reply';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  expectEnd,
  hangsWithOrphan,
  processesOf,
  receiptOf,
  toolHasStarted,
  UNSANDBOXED,
  WITH_RECEIPT,
} from './fixtures/processes.ts';
import { startRig, TRANSPORTS } from './fixtures/rig.ts';

describe('a stalled turn', () => {
  const cases = [
    ['before_headers', 'sse'],
    ...TRANSPORTS.flatMap((transport) =>
      ['before_first_event', 'mid_stream', 'keepalives_only'].map((at) => [at, transport]),
    ),
  ];

  test.each(cases)('%s is cut over %s, and the retry finishes the run', async (at, transport) => {
    const rig = await startRig(story([stalls(at), says('Done.')]), { transport });

    const receipt = expectEnd(
      rig,
      await rig.exec([...WITH_RECEIPT, '--stall-timeout', '1s']),
      0,
      'completed',
      null,
    );

    expect(receipt.findings).toMatchObject([
      { cause: 'stream_stalled', active: false, evidence: { stage: at, cuts: 1 } },
    ]);
    expect(receipt.timings.longest_silence_ms).toBeGreaterThanOrEqual(1000);
    const [cut, retry] = rig.turns();
    expect(cut).toMatchObject({ status: 'failed', usage: null });
    expect(retry).toMatchObject({ status: 'completed', retry_of: cut.id, transport });
  });
});

test('a silent tool outlasts every watchdog', async () => {
  const rig = await startRig(story([runs('sleep 6'), says('Done.')]));
  const limits = ['--start-timeout', '5s', '--stall-timeout', '2s', '--outage-timeout', '1s'];

  expect(expectEnd(rig, await rig.exec([...WITH_RECEIPT, ...limits]), 0, 'completed', null).findings).toEqual(
    [],
  );
});

test('a Codex that never makes a request is ended', async () => {
  const rig = await startRig(story([says('Never.')]));
  const server =
    '[mcp_servers.stuck]\ncommand = "sleep"\nargs = ["300"]\nrequired = true\nstartup_timeout_sec = 300\n';
  appendFileSync(join(rig.codexHome, 'config.toml'), server);
  // With no socket to warm up, the model hears nothing until the server has started.
  const result = await rig.exec(
    [...WITH_RECEIPT, '--start-timeout', '2s'],
    [
      '-c',
      `model_providers.plain={name="p",base_url="${rig.simulator.url}"}`,
      '-c',
      'model_provider="plain"',
      'Go.',
    ],
  );

  expectEnd(rig, result, 124, 'timed_out', 'no_first_request');
});

describe.each(TRANSPORTS)('an outage, over %s', (transport) => {
  test('ends the run when it lasts', async () => {
    const rig = await startRig(story([]), { transport });
    await rig.simulator.close();

    const result = await rig.exec([...WITH_RECEIPT, '--outage-timeout', '1s']);

    expectEnd(rig, result, 124, 'timed_out', 'upstream_unreachable');
    expect(result.stderr).toContain(`127.0.0.1:${rig.simulator.port}`);
    expect(await rig.json('status')).toMatchObject({ state: 'stop', cause: 'upstream_unreachable' });
  });

  test('is ridden out when it passes', async () => {
    const rig = await startRig(story([]), { transport });
    await rig.simulator.close();
    const running = rig.exec(WITH_RECEIPT);
    await expect
      .poll(() => rig.json('status'))
      .toMatchObject({ state: 'careful', cause: 'upstream_unreachable' });

    const returned = await startSimulator(story([says('Back.')]), { port: rig.simulator.port });
    onTestFinished(() => returned.close());

    const receipt = expectEnd(rig, await running, 0, 'completed', null);
    expect(receipt.findings).toMatchObject([{ cause: 'upstream_unreachable', active: false }]);
  });
});

describe('ending a run', () => {
  test('--timeout names the phase, and leaves no descendant', async () => {
    const rig = await startRig(story([hangsWithOrphan()]));
    await rig.blackbox(['up', '--no-stack']);

    const result = await rig.blackbox(['run', ...WITH_RECEIPT, '--timeout', '8s', ...UNSANDBOXED]);

    expect(existsSync(join(rig.project, 'started'))).toBe(true);
    expect(expectEnd(rig, result, 124, 'timed_out', 'timed_out').findings[0].summary).toContain(
      'running `setsid`',
    );
  });

  test('--timeout covers a check that hangs', async () => {
    const rig = await startRig(story([says('Done.')]));

    const result = await rig.exec([...WITH_RECEIPT, '--timeout', '8s', '--verify', 'sleep 300']);

    expect(expectEnd(rig, result, 124, 'timed_out', 'timed_out').findings[0].summary).toContain(
      'running the check',
    );
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ])('%s interrupts it, and leaves no descendant', async (signal, code) => {
    const rig = await startRig(story([hangsWithOrphan()]));
    const running = rig.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED]);
    await toolHasStarted(rig);

    running.child.kill(signal);

    expectEnd(rig, await running, code, 'interrupted', null);
  });

  test("killing Codex's npm wrapper does not orphan the rest", async () => {
    const rig = await startRig(story([hangsWithOrphan()]));
    const running = rig.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED]);
    await toolHasStarted(rig);

    signalProcess(
      processesOf(rig).find(({ parent }) => parent === running.child.pid),
      'SIGKILL',
    );

    expectEnd(rig, await running, 137, 'failed', null);
  });

  test('`down --force` interrupts it', async () => {
    const rig = await startRig(story([hangsWithOrphan()]));
    const running = rig.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED]);
    await toolHasStarted(rig);

    await rig.blackbox(['down', '--force']);

    expectEnd(rig, await running, 143, 'interrupted', null);
    await expect(rig.recorderPid()).rejects.toThrow();
  });

  test('one that ends normally leaves alone what Codex left running', async () => {
    const rig = await startRig(
      story([runs('(setsid sleep 300 >/dev/null 2>&1 &); sleep 0.2'), says('It is serving.')]),
    );
    onTestFinished(() => {
      for (const left of processesOf(rig)) signalProcess(left, 'SIGKILL');
    });

    expect((await rig.blackbox(['run', ...UNSANDBOXED])).code).toBe(0);

    expect(processesOf(rig)).toHaveLength(1);
  });
});

describe('each watches the other', () => {
  test.each([false, true])(
    'the recorder reaps a run whose supervisor was killed (itself killed too: %s)',
    async (isKilledToo) => {
      const rig = await startRig(story([hangsWithOrphan()]));
      const running = rig.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED]);
      await toolHasStarted(rig);
      const recorderPid = await rig.recorderPid();

      running.child.kill('SIGKILL');
      if (isKilledToo) {
        process.kill(recorderPid, 'SIGKILL');
        await rig.blackbox(['up', '--no-stack']);
      }

      await expect.poll(() => existsSync(join(rig.project, 'receipt.json'))).toBe(true);
      expect(receiptOf(rig)).toMatchObject({ verdict: 'lost', cause: 'supervisor_lost', exit_code: null });
      expect(processesOf(rig)).toEqual([]);
      expect(await rig.json('status')).toMatchObject({ state: 'stop', cause: 'supervisor_lost' });
    },
  );

  test.each(TRANSPORTS)('the supervisor restarts a recorder that was killed, over %s', async (transport) => {
    const rig = await startRig(story([runs('true'), stalls('mid_stream'), says('Done.')]), { transport });
    const running = rig.exec(WITH_RECEIPT);
    await expect.poll(() => rig.turns()[1]?.response_id).toBeTypeOf('string');

    process.kill(await rig.recorderPid(), 'SIGKILL');

    const receipt = expectEnd(rig, await running, 0, 'completed', null);
    expect(receipt.findings).toMatchObject([{ cause: 'recorder_restarted' }]);
    expect(rig.turns().map((turn) => turn.status)).toEqual(['completed', 'unknown', 'completed']);
    expect(receipt.totals).toMatchObject({ ...rig.simulator.served, turns: 3, turns_without_usage: 1 });
  });
});
