import { expect, test } from 'vitest';
import { Access } from './access.ts';

test('a code lapses at its time', () => {
  const access = new Access('secret');
  const [early, late] = [access.newCode(0), access.newCode(0)];

  expect(access.signIn(early.code, early.expires_at - 1)).not.toBeNull();
  expect(access.signIn(late.code, late.expires_at)).toBeNull();
});

test("a viewer's token lapses, cannot be prolonged, and dies with the data folder's", () => {
  const access = new Access('secret');
  const { token = '', expires_at = 0 } = access.signIn(access.newCode(0).code, 0) ?? {};

  expect(access.roleOf(`Bearer ${token}`, expires_at - 1)).toBe('viewer');
  expect(access.roleOf(`Bearer ${token}`, expires_at)).toBeNull();
  expect(access.roleOf(`Bearer 9${token}`, 0)).toBeNull();
  expect(new Access('another').roleOf(`Bearer ${token}`, 0)).toBeNull();
});
