import { join, resolve } from 'node:path';
import { asArray, asNumber, asObject, asText, type JsonObject, parseJson } from '@blackbox/core/model/json';
import type { ContextWindows } from '@blackbox/core/model/route';
import { readOrEmpty, remember } from './cache.ts';
import { type Installation, query } from './installation.ts';

interface Model {
  slug: string;
  window: number;
  /** The most that `model_context_window` can raise the window to. */
  limit: number | null;
  usablePercent: number;
}

/** What Codex assumes of a model that is not in its catalogue. */
const UNKNOWN_MODEL = { limit: 272_000, usablePercent: 95 };
export const GUESSED_WINDOW = usable(UNKNOWN_MODEL.limit, UNKNOWN_MODEL);

/** The windows that Codex will work to, given its settings. Empty where it will not list its models. */
export async function contextWindows(codex: Installation, settings: JsonObject): Promise<ContextWindows> {
  const configured = asNumber(settings.model_context_window);
  const models = await catalogue(codex, asText(settings.model_catalog_json));
  return {
    byModel: Object.fromEntries(
      models.map((model) => [model.slug, usable(configured ?? model.window, model)]),
    ),
    otherwise: configured === null ? null : usable(configured, UNKNOWN_MODEL),
  };
}

function usable(window: number, { limit, usablePercent }: Pick<Model, 'limit' | 'usablePercent'>): number {
  return Math.floor((Math.min(window, limit ?? window) * usablePercent) / 100);
}

/** Later entries replace earlier ones. */
async function catalogue(codex: Installation, ownCatalogue: string | null): Promise<Model[]> {
  if (ownCatalogue) return modelsInFile(codex, resolve(codex.home, ownCatalogue));

  const bundled = await remember(codex, {
    topic: 'bundled-models',
    ask: async () => modelsIn((await query(codex, ['debug', 'models', '--bundled'])).stdout),
    mayKeep: (models) => models.length > 0,
  });
  return [...bundled, ...(await modelsInFile(codex, join(codex.home, 'models_cache.json')))];
}

/** A catalogue is mostly prompts, and too large to parse at each start. */
function modelsInFile(codex: Installation, path: string): Promise<Model[]> {
  return remember(codex, {
    topic: 'listed-models',
    files: [path],
    ask: async () => modelsIn(readOrEmpty(path)),
    mayKeep: (models) => models.length > 0,
  });
}

function modelsIn(json: string): Model[] {
  const entries = asArray(asObject(parseJson(json)).models).map(asObject);
  return entries.flatMap((entry) => {
    const slug = asText(entry.slug);
    const limit = asNumber(entry.max_context_window);
    const window = asNumber(entry.context_window) ?? limit;
    const usablePercent = asNumber(entry.effective_context_window_percent) ?? UNKNOWN_MODEL.usablePercent;
    return slug && window ? [{ slug, window, limit, usablePercent }] : [];
  });
}
