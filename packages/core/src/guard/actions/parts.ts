import { type Action, PATCH_TOOL, SHELL_TOOL, textOf } from '../../model/action.ts';
import { asObject } from '../../model/json.ts';
import { fileParts, patchParts } from './files.ts';
import { codePart, type Part, type Places } from './part.ts';
import { shellParts } from './shell.ts';
import { literal } from './words.ts';

const MOST_PARTS = 5000;
const PATH_KEY = /path|file|dir|folder/i;

/** All that rules are asked about an action. */
export function partsOf(action: Action, places: Places): Part[] {
  const distinct = new Set(everyPart(action, places).map((part) => JSON.stringify(part, wellFormed)));
  const parts = [...distinct].map((text): Part => JSON.parse(text));
  if (parts.length <= MOST_PARTS) return parts;
  // A flood of file names must not push a program out of sight.
  const filesLast = parts.sort((one, other) => Number(one.type === 'File') - Number(other.type === 'File'));
  return [...filesLast.slice(0, MOST_PARTS), codePart('unparsed', textOf(action))];
}

/** Cedar refuses half of a surrogate pair, which `$'\ud800'` makes. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value;
}

function everyPart(action: Action, places: Places): Part[] {
  const { tool, input, folder } = action;
  const text = textOf(action);
  const whereabouts = { places, folders: [folder] };

  if (tool === SHELL_TOOL || tool === PATCH_TOOL) {
    if (typeof asObject(input).command !== 'string') return [codePart('unparsed', text)];
    return tool === SHELL_TOOL ? shellParts(text, whereabouts) : patchParts(text, whereabouts);
  }
  const server = /^mcp__(.+?)__/.exec(tool)?.[1] ?? '';
  const paths = Object.entries(asObject(input))
    .flatMap(([key, value]) => (PATH_KEY.test(key) ? value : []))
    .filter((value) => typeof value === 'string');
  return [
    { action: 'call', type: 'Tool', attributes: { name: tool, server, input: text } },
    ...paths.flatMap((path) => fileParts('mention', literal(path), '', whereabouts)),
  ];
}
