import { fileURLToPath } from 'node:url';
import { main } from './main/dashboard.ts';
import { spend } from './spend.ts';

export const DASHBOARDS = [main, spend].map((dashboard) => ({
  file: fileURLToPath(new URL(`../../../grafana/dashboards/${dashboard.uid}.json`, import.meta.url)),
  json: `${JSON.stringify(dashboard, null, 2)}\n`,
}));
