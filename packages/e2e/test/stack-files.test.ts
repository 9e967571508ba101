import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './fixtures/rig.ts';
import { describeWith } from './fixtures/stack.ts';

function servicesOf(variant: string) {
  const files = ['compose', variant].flatMap((name) => ['--file', join(ROOT, 'compose', `${name}.yaml`)]);
  const env = { ...process.env, BLACKBOX_PROMETHEUS_IMAGE: undefined, BLACKBOX_GRAFANA_IMAGE: undefined };
  const config = execFileSync('docker', ['compose', ...files, 'config', '--format', 'json'], {
    env,
    encoding: 'utf8',
  });
  return JSON.parse(config).services;
}

describeWith(['compose'], 'the Compose files', () => {
  test('on the host network, each service has a pinned image and binds to loopback itself', () => {
    const image = expect.stringMatching(/:v?\d+\.\d+\.\d+$/);
    expect(servicesOf('host')).toMatchObject({
      prometheus: {
        image,
        network_mode: 'host',
        command: expect.arrayContaining(['--web.listen-address=127.0.0.1:9092']),
      },
      grafana: {
        image,
        network_mode: 'host',
        environment: { GF_SERVER_HTTP_ADDR: '127.0.0.1', PROMETHEUS_URL: 'http://127.0.0.1:9092' },
      },
    });
  });

  test('on a bridge, each service is published on loopback alone', () => {
    expect(servicesOf('bridge')).toMatchObject({
      prometheus: { ports: [{ host_ip: '127.0.0.1', published: '9092' }] },
      grafana: {
        ports: [{ host_ip: '127.0.0.1', published: '3000' }],
        environment: { PROMETHEUS_URL: 'http://prometheus:9092' },
      },
    });
  });
});

describeWith(['promtool'], "Prometheus's config", () => {
  test('promtool accepts it, with the rule files that it names', () => {
    const report = execFileSync('promtool', ['check', 'config', join(ROOT, 'prometheus/prometheus.yml')]);
    expect(String(report)).toMatch(/SUCCESS: \d+ rules found/);
  });
});
