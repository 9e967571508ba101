import { asObject, isObject, type JsonObject } from '@blackbox/core/model/json';
import { MASK } from '@blackbox/core/privacy/redact';
import { configFlags } from './config-flags.ts';
import { merge } from './layers.ts';
import type { Provider } from './providers.ts';
import { tokenize } from './tokens.ts';

/** A provider, and the URL that Codex is to be given for it. */
export interface Redirect {
  provider: Provider;
  url: string;
}

const BARE_KEY = /^[\w-]+$/;

/** The `-c` flags that point providers at the proxy. `flags` is what the user's own have set. */
export function overrideArguments(redirects: Redirect[], flags: JsonObject): string[] {
  const builtIn = redirects.filter(({ provider }) => provider.kind === 'openai');
  const custom = redirects.filter(({ provider }) => provider.kind === 'custom');
  const overrides = [
    ...builtIn.map(({ url }) => `openai_base_url=${inlineToml(url)}`),
    ...customOverrides(custom, flags),
  ];
  return overrides.flatMap((override) => ['-c', override]);
}

/**
 * Puts flags right after the user's last `-c`, or first where there is none. The later flag wins,
 * and older versions read only those that follow the innermost subcommand that has any.
 */
export function withOverrides(args: string[], overrides: string[]): string[] {
  const last = configFlags(tokenize(args)).at(-1);
  return args.toSpliced(last ? last.position + last.words.length : 0, 0, ...overrides);
}

/** A provider may keep a credential under any name, so every value goes and only the keys stay. */
export function masked(settings: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [key, isObject(value) ? masked(value) : MASK]),
  );
}

function customOverrides(redirects: Redirect[], flags: JsonObject): string[] {
  if (redirects.every(({ provider }) => BARE_KEY.test(provider.id))) {
    return redirects.map(({ provider, url }) => `model_providers.${provider.id}.base_url=${inlineToml(url)}`);
  }
  // Only a table can name an id that has a dot. It replaces the user's own provider flags, so it repeats them.
  const urls = Object.fromEntries(redirects.map(({ provider, url }) => [provider.id, { base_url: url }]));
  return [`model_providers=${inlineToml(merge(asObject(flags.model_providers), urls))}`];
}

export function inlineToml(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (!isObject(value)) return String(value);

  const pairs = Object.entries(value).map(
    ([key, item]) => `${BARE_KEY.test(key) ? key : JSON.stringify(key)}=${inlineToml(item)}`,
  );
  return `{${pairs.join(',')}}`;
}
