import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { codePart, type FileAction, type Part, type Places, UNKNOWN } from './part.ts';
import { type Argument, literal } from './words.ts';

export interface Whereabouts {
  places: Places;
  /** Every folder that may be the current one. `UNKNOWN` is among them after `cd "$X"`. */
  folders: string[];
}

const LONGEST_PATH = 4096;
// Codex trims each line before it looks for a heading.
const PATCH_HEADING = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/;
const NO_FILE = /^\/dev\/(null|stdin|stdout|stderr|tty|fd\/\d+)$/;

export function patchParts(patch: string, whereabouts: Whereabouts): Part[] {
  const headings = patch.split(/\r?\n/).flatMap((line) => {
    const [, verb, path] = PATCH_HEADING.exec(line.trimEnd()) ?? [];
    return path ? [{ verb, path: path.trim() }] : [];
  });
  if (headings.length === 0) return [codePart('unparsed', patch)];

  return headings.flatMap(({ verb, path }, index) => {
    const isGone = verb === 'Delete File' || headings[index + 1]?.verb === 'Move to';
    return fileParts(isGone ? 'delete' : 'write', literal(path), '', whereabouts);
  });
}

/** A path through a link is seen twice: as it was written, and as where it leads. */
export function fileParts(action: FileAction, word: Argument, program: string, where: Whereabouts): Part[] {
  const { text, unknown } = word;
  if (text === '' || NO_FILE.test(text) || (unknown === null && text.length > LONGEST_PATH)) return [];
  const { project, dataFolder } = where.places;

  return (isAbsolute(text) ? ['/'] : where.folders).flatMap((folder): Part[] => {
    if (unknown !== null || folder === UNKNOWN) {
      const path = isAbsolute(text) ? text : `${UNKNOWN}/${text}`;
      const name = unknown === 'name' ? UNKNOWN : basename(text);
      const in_data_folder = text.includes('BLACKBOX_HOME') || /codex-blackbox\/(token|audit\.)/.test(text);
      const attributes = { path, name, program, in_project: false, in_data_folder, dynamic: true };
      return [{ action, type: 'File', attributes }];
    }
    const real = realPath(isAbsolute(text) ? text : `${folder}/${text}`);
    const in_project = isWithin(real, realPath(project));
    const in_data_folder = [real, dirname(real)].includes(realPath(dataFolder));
    return [...new Set([resolve(folder, text), real])].map((path) => ({
      action,
      type: 'File',
      attributes: { path, name: basename(path), program, in_project, in_data_folder, dynamic: false },
    }));
  });
}

/** Follows the links in as much of the path as exists. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(join(folder, '/'));
}
