import { closest } from 'fastest-levenshtein';
import * as z from 'zod/mini';
import { CAUSE_NAMES } from '../model/causes.ts';
import { readAge, readCount, readDollars, readDuration, readRatio, readSize } from '../model/quantities.ts';
import { DEFAULT_THRESHOLDS } from '../model/thresholds.ts';

/** A value that may be written as a number or as text. `expected` finishes the sentence "It must be …". */
function amount(read: (value: string | number) => number | null, expected: string) {
  return z.pipe(
    z.union([z.string(), z.number()], expected),
    z.transform((value, context) => {
      const result = read(value);
      if (result === null) context.issues.push({ code: 'custom', message: expected, input: value });
      return result ?? z.NEVER;
    }),
  );
}

function readPort(value: string | number): number | null {
  const port = /^\d+$/.test(String(value).trim()) ? Number(value) : 0;
  return port >= 1 && port <= 65_535 ? port : null;
}

function eachOf<Key extends string, Schema>(keys: Record<Key, unknown>, schema: Schema): Record<Key, Schema> {
  return Object.fromEntries(Object.keys(keys).map((key) => [key, schema])) as Record<Key, Schema>;
}

const table = <Shape extends z.core.$ZodShape>(shape: Shape) => z.partial(z.strictObject(shape, 'a table'));

const word = (expected: string) => z.string(expected).check(z.regex(/^\S+$/, expected));

const port = amount(readPort, 'a port from 1 to 65535');
const duration = amount(readDuration, 'a duration such as "90s", "5m" or "2h"');
const count = amount(readCount, 'a whole number such as 20, "500k" or "2m"');
const dollars = amount(readDollars, 'dollars, such as 2.5');
const ratio = amount(readRatio, 'a share such as 0.85 or "85%"');
const size = amount(readSize, 'a size with its unit, such as "500KB", "20MB" or "2GB"');
const httpUrl = z.url({ protocol: /^https?$/, error: 'a URL that starts with http:// or https://' });

const price = z.strictObject(
  { input: dollars, cached_input: z.optional(dollars), cache_write: z.optional(dollars), output: dollars },
  'a table with `input` and `output`, in dollars per million tokens',
);

/** Each of these is also read from the environment, as `BLACKBOX_` and its name in capitals. */
export const SIMPLE_SETTINGS = {
  proxy_port: port,
  api_port: port,
  upstream: httpUrl,
  prometheus_port: port,
  grafana_port: port,
  prometheus_image: word('an image such as "prom/prometheus:v3.13.2"'),
  grafana_image: word('an image such as "grafana/grafana:13.2.3"'),
  host_label: word('a name without spaces, such as "build-7"'),
  remote_write: httpUrl,
  remote_write_secret_file: z.string('the path of a file'),
  remote_write_username: word('a user name, in quotes'),
  remote_write_tenant: word('a tenant id, in quotes'),
};

const budget = table({ max_tokens: count, max_cost: dollars, max_turns: count });
// The guard's own cause is left out: a rule that blocked on it could never be lifted.
const BLOCKABLE = CAUSE_NAMES.filter((name) => name !== 'budget_exceeded');
const cause = z.enum(BLOCKABLE, {
  error: ({ input }) => `a cause, such as "${closest(String(input), BLOCKABLE)}"`,
});

export const configSchema = table({
  ...SIMPLE_SETTINGS,
  retention: amount(readAge, 'a duration with its unit, such as "90d" or "3mo"'),
  capture: table({ max_pair: size, max_total: size }),
  prices: z.record(z.string(), price, 'a table of models'),
  guard: table({
    run: budget,
    session: budget,
    day: budget,
    rules: z.array(z.string('a pack or a file, in quotes'), 'a list such as ["destructive", "team.cedar"]'),
    max_quota: ratio,
    max_context: ratio,
    block_on: z.array(cause, 'a list such as ["tool_loop"]'),
  }),
  thresholds: table({
    ...eachOf(DEFAULT_THRESHOLDS.durations, duration),
    ...eachOf(DEFAULT_THRESHOLDS.ratios, ratio),
    ...eachOf(DEFAULT_THRESHOLDS.counts, count),
  }),
});

export type Config = z.output<typeof configSchema>;
