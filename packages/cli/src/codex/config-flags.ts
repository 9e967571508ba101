import { asObject, type JsonObject } from '@blackbox/core/model/json';
import { remember } from './cache.ts';
import { type Installation, query } from './installation.ts';
import { parseToml } from './layers.ts';
import type { Option, Tokens } from './tokens.ts';

/** The settings that the user's own `-c` flags make. */
export async function flagSettings(codex: Installation, tokens: Tokens): Promise<JsonObject> {
  const flags = configFlags(tokens);
  const innermost = flags.filter((flag) => flag.depth === flags.at(-1)?.depth);
  const allCount = innermost.length === flags.length || (await keepsOuterFlags(codex));
  return (allCount ? flags : innermost).reduce(applyFlag, {});
}

export function configFlags(tokens: Tokens): Option[] {
  return tokens.options.filter((option) => option.name === 'config' && option.value !== null);
}

/** Older versions forget every `-c` before a subcommand once there is one after it, even a malformed one. */
function keepsOuterFlags(codex: Installation): Promise<boolean> {
  const malformed = 'outer_flag';
  return remember(codex, {
    topic: 'flags',
    ask: async () => {
      const { stderr } = await query(codex, ['-c', malformed, 'features', 'list', '-c', 'model=any']);
      return stderr.includes(malformed);
    },
    mayKeep: () => true,
  });
}

function applyFlag(settings: JsonObject, flag: Option): JsonObject {
  const [key = '', ...rest] = (flag.value ?? '').split('=');
  return withValue(settings, key.trim().split('.'), parseValue(rest.join('=').trim()));
}

/** Among the flags, a table replaces what earlier flags put under its key. */
function withValue(table: JsonObject, [key = '', ...path]: string[], value: unknown): JsonObject {
  return { ...table, [key]: path.length === 0 ? value : withValue(asObject(table[key]), path, value) };
}

/** What is not TOML is a plain string. */
function parseValue(text: string): unknown {
  try {
    return parseToml(`value = ${text}`).value;
  } catch {
    return text.replace(/^["']+|["']+$/g, '');
  }
}
