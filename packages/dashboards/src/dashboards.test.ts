import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DASHBOARDS } from './dashboards.ts';

describe.each(DASHBOARDS.map((each) => ({ ...each, name: basename(each.file) })))(
  '$name',
  ({ file, json }) => {
    test('is current', () => {
      expect(readFileSync(file, 'utf8'), 'Run `npm run generate -w packages/dashboards`.').toBe(json);
    });

    test('fills each line of its grid, with no panel past the edge', () => {
      const widths = new Map<number, number>();
      for (const { gridPos } of JSON.parse(json).panels) {
        widths.set(gridPos.y, (widths.get(gridPos.y) ?? 0) + gridPos.w);
      }

      expect(new Set(widths.values())).toEqual(new Set([24]));
    });
  },
);
