import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Access } from './access.ts';

test('a code lapses at its time', () => {
  const access = new Access('secret', 9091);
  const [early, late] = [access.newCode(0), access.newCode(0)];

  expect(access.signIn(early.code, early.expires_at - 1)).not.toBeNull();
  expect(access.signIn(late.code, late.expires_at)).toBeNull();
});

test("a viewer's token lapses, cannot be prolonged, and dies with the data folder's", () => {
  const access = new Access('secret', 9091);
  const { token = '', expires_at = 0 } = access.signIn(access.newCode(0).code, 0) ?? {};

  expect(access.roleOf(`Bearer ${token}`, expires_at - 1)).toBe('viewer');
  expect(access.roleOf(`Bearer ${token}`, expires_at)).toBeNull();
  expect(access.roleOf(`Bearer 9${token}`, 0)).toBeNull();
  expect(new Access('another', 9091).roleOf(`Bearer ${token}`, 0)).toBeNull();
});

test('a token outlives the recorder on its port, and a pass made of it does not', () => {
  const [access, restarted, moved] = [9091, 9091, 9093].map((port) => new Access('secret', port));
  const { token, expires_at } = access.signIn(access.newCode(0).code, 0);
  const passFor = ({ challenge }) =>
    `Bearer ${expires_at}.${createHash('sha256').update(`${token}:${challenge}`).digest('hex')}`;

  expect(access.roleOf(passFor(access), 0)).toBe('viewer');
  expect(access.roleOf(passFor(access), expires_at)).toBeNull();
  expect(restarted.roleOf(passFor(access), 0)).toBeNull();
  expect(restarted.roleOf(`Bearer ${token}`, 0)).toBe('viewer');
  expect(moved.roleOf(passFor(moved), 0)).toBeNull();
});
