import { readFileSync } from 'node:fs';
import { codeOf } from '@blackbox/core/model/errors';
import { asObject, isObject, type JsonObject } from '@blackbox/core/model/json';
import { parse } from 'smol-toml';

/** One source of Codex's settings. Lists of layers run from the weakest to the strongest. */
export interface Layer {
  /** Names it in a message. */
  source: string;
  settings: JsonObject;
  /** Set by an administrator, and stronger than any `-c`. */
  enforced?: boolean;
}

/** A config file cannot be read or is not TOML, so Codex will refuse to start. */
export class UnreadableConfig extends Error {}

/** A file that does not exist is an empty layer. */
export function readLayer(path: string): Layer {
  try {
    return { source: path, settings: parseToml(readFileSync(path, 'utf8')) };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { source: path, settings: {} };
    throw new UnreadableConfig(`${path} cannot be read as TOML in UTF-8`);
  }
}

export function parseToml(text: string): JsonObject {
  return parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
}

/** Of an administrator's requirements, those that steer model traffic. A required provider is fixed whole. */
export function requirementsLayer({ source, settings }: Layer): Layer {
  const providers = Object.entries(asObject(settings.model_providers)).map(([id, provider]) => [
    id,
    { base_url: '', ...asObject(provider) },
  ]);
  const { model_provider, chatgpt_base_url } = settings;
  return {
    source,
    settings: { model_provider, chatgpt_base_url, model_providers: Object.fromEntries(providers) },
    enforced: true,
  };
}

export function effectiveSettings(layers: Layer[]): JsonObject {
  return layers.map((layer) => layer.settings).reduce(merge, {});
}

/** Tables merge key by key; any other value replaces the weaker one. */
export function merge(weaker: JsonObject, stronger: JsonObject): JsonObject {
  const merged = new Map(Object.entries(weaker));
  for (const [key, value] of Object.entries(stronger)) {
    if (value === undefined || value === null) continue;
    merged.set(key, isObject(value) ? merge(asObject(merged.get(key)), value) : value);
  }
  return Object.fromEntries(merged);
}
