import { asObject, asText, type JsonObject } from '@blackbox/core/model/json';
import { isProxyUrl } from '@blackbox/core/model/route';
import type { Layer } from './layers.ts';

/** A base URL in Codex's config that points at the proxy, and what it stands for. Can hold secrets. */
export interface Detour {
  port: number;
  provider: string;
  /** `undefined` leaves it to a weaker layer, or to Codex's default. */
  baseUrl: string | undefined;
}

export function baseUrlIn(settings: JsonObject, provider: string): string | null {
  if (provider === 'openai') return asText(settings.openai_base_url);
  return asText(asObject(asObject(settings.model_providers)[provider]).base_url);
}

export function withBaseUrl(settings: JsonObject, provider: string, url: string | undefined): JsonObject {
  if (provider === 'openai') return { ...settings, openai_base_url: url };
  const providers = asObject(settings.model_providers);
  const definition = { ...asObject(providers[provider]), base_url: url };
  return { ...settings, model_providers: { ...providers, [provider]: definition } };
}

export function providersAtProxy(settings: JsonObject, port: number): string[] {
  const providers = ['openai', ...Object.keys(asObject(settings.model_providers))];
  return providers.filter((provider) => isProxyUrl(baseUrlIn(settings, provider) ?? '', port));
}

/** The layer as it would be had the user not pointed it at the proxy. */
export function withoutDetour(layer: Layer, detour: Detour | undefined): Layer {
  if (!detour || !providersAtProxy(layer.settings, detour.port).includes(detour.provider)) return layer;
  return { ...layer, settings: withBaseUrl(layer.settings, detour.provider, detour.baseUrl) };
}
