import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './fixtures/rig.ts';
import { describeWith } from './fixtures/stack.ts';

const CASES = join(ROOT, 'prometheus/tests');
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const rules = read(ROOT, 'prometheus/rules/alerts.yml');
const alerts = [...rules.matchAll(/- alert: (\w+)/g)].map(([, name]) => name);

test.each(alerts)('%s links to its fix, and has cases that fire and cases that do not', (alert) => {
  const cases = readdirSync(CASES)
    .map((file) => read(CASES, file))
    .join('');

  expect(rules).toContain(`runbook: docs/alerts.md#${alert.toLowerCase()}\n`);
  expect(read(ROOT, 'docs/alerts.md')).toContain(`\n### ${alert}\n`);
  expect(cases).toMatch(new RegExp(`alertname: ${alert}\\s+exp_alerts:\\s+- exp_labels`));
  expect(cases).toContain(`alertname: ${alert}, exp_alerts: []`);
});

describeWith(['promtool'], 'Alert rules', () => {
  test.each(readdirSync(CASES))('the cases in %s pass', (file) => {
    const { status, stdout, stderr } = spawnSync('promtool', ['test', 'rules', join(CASES, file)]);

    expect(status, `${stdout}${stderr}`).toBe(0);
  });
});
