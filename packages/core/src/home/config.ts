import { closest } from 'fastest-levenshtein';
import { parse, TomlError } from 'smol-toml';
import type * as z from 'zod/mini';
import { EXIT, messageOf, UserError } from '../model/errors.ts';
import { asObject, isObject } from '../model/json.ts';
import { withoutUrlSecrets } from '../privacy/urls.ts';
import { type Config, configSchema, SIMPLE_SETTINGS } from './config-schema.ts';
import { readTextIfPresent } from './files.ts';
import type { Home } from './paths.ts';

/** `config.toml`, with the environment laid over it. */
export function readSettings(home: Home, env: NodeJS.ProcessEnv = process.env): Config {
  return { ...readConfigFile(home.config), ...readEnvironment(env) };
}

export function readConfigFile(path: string): Config {
  return checked(parseToml(path), (key) => `${path}: ${key}`);
}

function variableFor(key: string): string {
  return `BLACKBOX_${key.toUpperCase()}`;
}

function readEnvironment(env: NodeJS.ProcessEnv): Config {
  const entries = Object.keys(SIMPLE_SETTINGS).map((key) => [key, env[variableFor(key)]?.trim()]);
  return checked(Object.fromEntries(entries.filter(([, value]) => value)), variableFor);
}

function parseToml(path: string): unknown {
  try {
    const text = readTextIfPresent(path) ?? '';
    if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it again as UTF-8');
    return parse(text);
  } catch (error) {
    // The library's own message goes on to quote the lines around the mistake, which can hold a secret.
    const reason = messageOf(error).split('\n')[0];
    const place = error instanceof TomlError ? `${path}, line ${error.line}` : `Cannot read ${path}`;
    throw new UserError(`${place}: ${reason}.${adviceOnSyntax(error)}`, EXIT.usage);
  }
}

function adviceOnSyntax(error: unknown): string {
  if (!(error instanceof TomlError)) return '';
  // Text copied from a page or a word processor brings these, and they look like what they replace.
  const line =
    error.codeblock.split('\n').find((text) => text.trimStart().startsWith(`${error.line}:`)) ?? '';
  if (/[\u00a0\u200b“”‘’]/.test(line))
    return ' That line has a curly quote or an unusual space: type it anew.';
  return /numeric literal|invalid value/.test(error.message) ? ' Text needs quotes, as in "5m".' : '';
}

function checked(values: unknown, nameOf: (key: string) => string): Config {
  const result = configSchema.safeParse(values);
  if (result.success) return result.data;

  // A misspelt key also leaves the right one missing, which is no second mistake.
  const { issues } = result.error;
  const unknownKeys = issues.filter(({ code }) => code === 'unrecognized_keys');
  const mistakes = issues.filter(
    ({ path }) => unknownKeys.length === 0 || valueAt(values, path.map(String)) !== undefined,
  );
  const problems = mistakes.flatMap((issue) => describe(issue, values, nameOf));
  throw new UserError(problems.join('\n'), EXIT.usage);
}

function describe(issue: z.core.$ZodIssue, values: unknown, nameOf: (key: string) => string): string[] {
  const path = issue.path.map(String);
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map(
      (key) => `${nameOf([...path, key].join('.'))} is not a setting. ${adviceOn(key, path, values)}`,
    );
  }

  const value = valueAt(values, path);
  const shown = value === undefined ? 'missing' : withoutUrlSecrets(JSON.stringify(value));
  return [`${nameOf(path.join('.'))} is ${shown}. It must be ${issue.message}.`];
}

function adviceOn(key: string, path: string[], values: unknown): string {
  const [table, ...names] = path;
  if (table === 'prices' && isObject(valueAt(values, [...path, key]))) {
    return `A model name with a dot needs quotes, as in [prices."${[...names, key].join('.')}"].`;
  }

  // A line added to the end of the file lands in its last table.
  const topKeys = keysUnder(configSchema, []);
  if (topKeys.includes(key)) return `Move ${key} above the first [table].`;
  const owner = topKeys.find((name) => keysUnder(configSchema, [name]).includes(key));
  if (owner) return `Move ${key} under [${owner}].`;

  const nearest = closest(key.toLowerCase().replace(/^blackbox_/, ''), keysUnder(configSchema, path));
  return `Did you mean ${[...path, nearest].join('.')}?`;
}

function valueAt(values: unknown, path: string[]): unknown {
  return path.reduce(
    (table, key) => (Array.isArray(table) ? table[Number(key)] : asObject(table)[key]),
    values,
  );
}

/** The keys that the table at `path` may hold. */
function keysUnder(schema: unknown, path: string[]): string[] {
  const { innerType, valueType, shape } = asObject(asObject(schema).def);
  if (innerType) return keysUnder(innerType, path);
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(asObject(shape));
  return keysUnder(valueType ?? asObject(shape)[key], rest);
}
