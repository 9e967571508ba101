import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asObject, type JsonObject } from '@blackbox/core/model/json';
import { readOrEmpty } from './cache.ts';
import { type Layer, parseToml } from './layers.ts';

/** A trusted project's `.codex/config.toml` files. They can set the context window, but no provider or URL. */
export function projectLayers(project: string, settings: JsonObject): Layer[] {
  const folders = foldersFromRoot(project);
  const trustIn = (folder = ''): unknown => asObject(asObject(settings.projects)[folder]).trust_level;

  return folders
    .filter((folder) => (trustIn(folder) ?? trustIn(folders[0])) === 'trusted')
    .map((folder) => join(folder, '.codex', 'config.toml'))
    .map((source) => ({ source, settings: { model_context_window: windowIn(source) } }));
}

/** From the repository's root down to the project; outside a repository, the project alone. */
function foldersFromRoot(project: string): string[] {
  const folders: string[] = [];
  for (let folder = project; folder !== folders[0]; folder = dirname(folder)) {
    folders.unshift(folder);
    if (existsSync(join(folder, '.git'))) return folders;
  }
  return [project];
}

function windowIn(path: string): unknown {
  try {
    return parseToml(readOrEmpty(path)).model_context_window;
  } catch {
    // Codex reports the fault, and no route depends on this file.
    return undefined;
  }
}
