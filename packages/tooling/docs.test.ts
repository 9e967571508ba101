import { readFileSync } from 'node:fs';
import { configSchema } from '@blackbox/core/home/config-schema';
import { CAUSE_NAMES } from '@blackbox/core/model/causes';
import { thresholdsWith } from '@blackbox/core/model/thresholds';
import { expect, test } from 'vitest';
import { CAUSES_PAGE, CAUSES_PAGE_FILE } from './causes-page.js';

test('docs/causes.md is current, and holds every cause', () => {
  const page = readFileSync(CAUSES_PAGE_FILE, 'utf8');

  expect(page, 'Run `npm run docs`.').toBe(CAUSES_PAGE);
  expect([...page.matchAll(/^### `(\w+)`/gm)].map(([, name]) => name)).toEqual(CAUSE_NAMES);
});

test('docs/settings.md gives every threshold with its default', () => {
  const page = readFileSync(new URL('../../docs/settings.md', import.meta.url), 'utf8');
  const section = page.split(/^## /m).find((text) => text.startsWith('Thresholds'));
  const rows = [...section.matchAll(/^\| `(\w+)` +\| `"?(.+?)"?` /gm)];

  const documented = Object.fromEntries(rows.map(([, key, value]) => [key, value]));
  expect(configSchema.parse({ thresholds: documented }).thresholds).toEqual(thresholdsWith());
});
