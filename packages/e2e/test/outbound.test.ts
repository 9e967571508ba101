import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { says, stalls } from '@blackbox/simulator/reply';
import { type SimulatorOptions, startSimulator } from '@blackbox/simulator/server';
import { type Step, story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeCertificates, startOutboundProxy } from './fixtures/network.ts';
import { freePort, type Rig, startRig, TRANSPORTS } from './fixtures/rig.ts';
import { listen } from './fixtures/wire.ts';

const LOGIN = `Basic ${btoa('me:p@ss')}`;
const DONE = { code: 0, stdout: 'Done.\n' };

async function startModel(options: SimulatorOptions, before: Step[] = []) {
  const model = await startSimulator(story([...before, says('Done.')]), options);
  onTestFinished(model.close);
  return model;
}

const outages = (rig: Rig) => rig.stored('facts').filter(({ type }) => type.startsWith('outage'));

describe.each(TRANSPORTS)('over %s', (transport) => {
  /** A running recorder, with none of the run's variables, and a Codex whose provider is at `baseUrl`. */
  async function rigFor(baseUrl: string) {
    const rig = await startRig(story([]), { transport });
    const path = join(rig.codexHome, 'config.toml');
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll(rig.simulator.url, baseUrl));
    await rig.blackbox(['up', '--no-stack']);
    return rig;
  }

  test.each([
    ['models.test', 'DNS', 'CODEX_CA_CERTIFICATE'],
    ['127.0.0.2', 'IP', 'SSL_CERT_FILE'],
  ])("the run's proxy and authority lead to a TLS upstream at %s", async (host, kind, variable) => {
    const { tls, caFile } = makeCertificates(`${kind}:${host}`);
    const model = await startModel({ tls });
    const proxy = await startOutboundProxy(model.port);
    const rig = await rigFor(`https://${host}/v1`);

    const result = await rig.exec([], undefined, { env: { HTTPS_PROXY: proxy.url, [variable]: caFile } });

    expect(result, result.stderr).toMatchObject(DONE);
    expect(proxy.asked).toContainEqual({ method: 'CONNECT', target: `${host}:443`, login: LOGIN });
    expect(model.requests.at(-1).headers.host).toBe(host);
    expect(model.requests.at(-1).headers).not.toHaveProperty('proxy-authorization');
    expect(rig.turns()).toMatchObject([{ transport, status: 'completed' }]);
  });

  test('plain HTTP goes through HTTP_PROXY', async () => {
    const proxy = await startOutboundProxy((await startModel({})).port);
    const rig = await rigFor('http://models.test/v1');

    const result = await rig.exec([], undefined, { env: { HTTP_PROXY: proxy.url } });

    expect(result, result.stderr).toMatchObject(DONE);
    const target = transport === 'sse' ? 'http://models.test/v1/responses' : 'models.test:80';
    expect(proxy.asked).toContainEqual(expect.objectContaining({ target, login: LOGIN }));
    expect(rig.turns()).toMatchObject([{ transport, status: 'completed' }]);
  });

  test.each([
    ['an unknown authority', 'IP:127.0.0.2', false, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
    ['another name', 'DNS:localhost', true, 'ERR_TLS_CERT_ALTNAME_INVALID'],
  ])('a certificate of %s fails the run at once, with nothing sent', async (_flaw, name, isTrusted, code) => {
    const { tls, caFile } = makeCertificates(name);
    const model = await startModel({ tls });
    const proxy = await startOutboundProxy(model.port);
    const rig = await rigFor('https://127.0.0.2/v1');
    const env = { HTTPS_PROXY: proxy.url, SSL_CERT_FILE: isTrusted ? caFile : undefined };

    const result = await rig.exec([], undefined, { env });

    expect(result.code).toBe(1);
    expect(result.stderr).toContain('Blackbox cannot connect to 127.0.0.2');
    expect(result.stderr).not.toContain('Reconnecting');
    expect(model.calls).toEqual([]);
    const errors = [...rig.turns(), ...rig.stored('facts')].flatMap(({ error }) => error ?? []);
    expect(errors[0]).toMatchObject({
      cause: 'tls_error',
      code,
      evidence: { proxy_variable: 'HTTPS_PROXY' },
    });
  });

  test('a damaged TLS record on an open connection is retried', async () => {
    const { tls, caFile } = makeCertificates('DNS:models.test');
    const damage = () => {
      for (const tunnel of proxy.tunnels) tunnel.write('No TLS record');
      return stalls('before_headers');
    };
    const proxy = await startOutboundProxy((await startModel({ tls }, [damage])).port);
    const rig = await rigFor('https://models.test/v1');

    const result = await rig.exec([], undefined, { env: { HTTPS_PROXY: proxy.url, SSL_CERT_FILE: caFile } });

    expect(result, result.stderr).toMatchObject(DONE);
    expect(rig.turns()).toMatchObject([{ error: { cause: 'stream_cut' } }, { status: 'completed' }]);
  });

  test('a run that starts in an outage waits, and finishes on the same transport', async () => {
    const port = await freePort();
    const rig = await rigFor(`http://127.0.0.1:${port}/v1`);

    const running = rig.exec();
    await expect.poll(() => outages(rig)).toHaveLength(1);
    await startModel({ port });

    expect(await running).toMatchObject(DONE);
    expect(rig.turns()).toMatchObject([{ transport, status: 'completed' }]);
    expect(outages(rig)).toMatchObject([
      { type: 'outage_began', error: { cause: 'upstream_unreachable', code: 'ECONNREFUSED' } },
      { type: 'outage_ended' },
    ]);
  });

  test('an outage in mid-turn costs one retry', async () => {
    const rig = await startRig(story([stalls('mid_stream')]), { transport });
    const running = rig.exec();
    await expect.poll(() => rig.simulator.requests.some(({ kind }) => kind === 'user')).toBe(true);

    await rig.simulator.close();
    await expect.poll(() => outages(rig)).toHaveLength(1);
    await startModel({ port: rig.simulator.port });

    expect(await running).toMatchObject(DONE);
    const turns = rig.turns();
    expect(turns).toMatchObject([
      { status: 'failed' },
      { transport, status: 'completed', retry_of: turns[0].id },
    ]);
  });

  test('a connection that is neither made nor refused is reported as an outage', async () => {
    const silent = await listen(http.createServer().on('connect', () => {}));
    const rig = await rigFor('https://models.test/v1');

    rig.exec([], undefined, { env: { HTTPS_PROXY: `http://127.0.0.1:${silent}` } });

    await expect.poll(() => outages(rig)).toMatchObject([{ error: { code: 'ETIMEDOUT' } }]);
  });
});
