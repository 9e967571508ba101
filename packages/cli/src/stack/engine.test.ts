import { expect, test } from 'vitest';
import { type EngineFacts, networkFor } from './engine.ts';

const KERNEL = '6.1.0';
const native: EngineFacts = {
  version: '28.2.2',
  system: 'Debian',
  kernel: KERNEL,
  isPodman: false,
  isRootless: false,
};

test.each<[string, string, Partial<EngineFacts>]>([
  ['Docker Engine on this kernel', 'host', {}],
  ['rootless Podman', 'host', { version: '5.2.0', isPodman: true, isRootless: true }],
  ['rootless Docker 29.10', 'host', { version: '29.10.0', isRootless: true }],
  ['Colima, on a kernel of its own,', 'bridge', { kernel: '6.8.0-generic' }],
  ['Docker Desktop under WSL, on this kernel,', 'bridge', { system: 'Docker Desktop' }],
])('%s gets the %s network', (_engine, network, facts) => {
  expect(networkFor({ ...native, ...facts }, KERNEL)).toBe(network);
});

test('rootless Docker that cannot reach loopback is refused, with the version that can', () => {
  expect(() => networkFor({ ...native, isRootless: true }, KERNEL)).toThrow(/28\.2\.2 cannot reach.*29\.5/);
});
