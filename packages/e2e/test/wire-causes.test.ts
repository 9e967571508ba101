import { HEALTHY_WIRE_DRILLS } from '@blackbox/simulator/drills/healthy-wire';
import { WIRE_DRILLS } from '@blackbox/simulator/drills/wire';
import { refuses, says, stopsShort } from '@blackbox/simulator/reply';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agreedDecision, testDrills } from './fixtures/drill.ts';
import { testIdleConnections } from './fixtures/idle.ts';
import { makeCertificates } from './fixtures/network.ts';
import { startRig, TRANSPORTS } from './fixtures/rig.ts';
import { endedTurns } from './fixtures/wire.ts';

describe('a fault on the wire is named', () => testDrills(WIRE_DRILLS));

describe('a healthy wire raises nothing', () => testDrills(HEALTHY_WIRE_DRILLS));

describe.each(TRANSPORTS)('over %s', (transport) => {
  test('a certificate that is not trusted is `tls_error`, in the receipt and the decision', async () => {
    const model = await startSimulator(story([]), { tls: makeCertificates('IP:127.0.0.1').tls });
    onTestFinished(model.close);
    const rig = await startRig(story([]), { transport });
    const key = transport === 'sse' ? 'model_providers.local.base_url' : 'openai_base_url';
    const env = { SSL_CERT_FILE: makeCertificates('DNS:other.test').caFile, NO_PROXY: '127.0.0.1' };

    const result = await rig.exec([], ['-c', `${key}="${model.url}"`, 'Do the task.'], { env });

    expect(result.code, result.stderr).toBe(1);
    expect((await rig.json('runs')).runs).toMatchObject([{ cause: 'tls_error' }]);
    expect(await agreedDecision(rig)).toMatchObject({
      state: 'stop',
      cause: 'tls_error',
      reason: expect.stringContaining(`127.0.0.1:${model.port} failed, trusting SSL_CERT_FILE`),
    });
    expect(rig.stored('events')).toContainEqual(
      expect.objectContaining({ type: 'session_end', cause: 'tls_error' }),
    );
  });

  test('while Codex sits out a long Retry-After, every surface says Cooldown, and until when', async () => {
    const refusal = refuses(429, { code: 'rate_limit_exceeded' }, { headers: { 'retry-after': '600' } });
    const rig = await startRig(story([refusal]), { transport });
    const earliest = Date.now() + 600_000;

    rig.exec();

    await expect.poll(() => agreedDecision(rig)).toMatchObject({ state: 'cooldown', cause: 'rate_limited' });
    expect((await rig.json('status')).until).toBeGreaterThanOrEqual(earliest);
  });

  test('a reply that falls silent is Careful while it is still in flight', async () => {
    const scenario = story([says('As I was', { deltas: 3, ending: { type: 'stalled', at: 'mid_stream' } })]);
    const rig = await startRig(scenario, { transport, config: '[thresholds]\nstall_warning = "1s"' });

    rig.exec();

    await expect
      .poll(() => rig.json('status'))
      .toMatchObject({
        state: 'careful',
        cause: 'stream_stalled',
        reason: expect.stringContaining('mid-stream'),
      });
    // `watch` hears of it on the recorder's next tick.
    await expect.poll(() => agreedDecision(rig)).toMatchObject({ state: 'careful', cause: 'stream_stalled' });
    expect(rig.turns()).toMatchObject([{ status: 'in_flight' }]);
  });
});

test("LM Studio's warm-up is a prewarm, and makes no session", async () => {
  const rig = await startRig(story([stopsShort('max_output_tokens')]));
  await rig.open();

  const body = JSON.stringify({ model: 'openai/gpt-oss-20b', input: '', max_output_tokens: 1 });
  await (await fetch(`${rig.proxyUrl}/v1/responses`, { method: 'POST', body })).text();

  expect(await endedTurns(rig)).toMatchObject([{ purpose: 'prewarm' }]);
  expect((await rig.json('sessions')).sessions).toEqual([]);
});

testIdleConnections();
