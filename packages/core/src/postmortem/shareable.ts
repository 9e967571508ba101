import { inert } from '../model/inert.ts';

const HOME_FOLDER = /(?<![\w.~-])(?:(?:\/var|\/usr|\/export)?\/(?:home|Users)\/[^\s/'"`:,;)]+|\/root\b)/g;
/** Codex keeps its folder in the user's home, wherever that is. */
const ABOVE_CODEX = /(?<![\w.~-])(?:\/[\w.-]+)+(?=\/\.codex\b)/g;

/** A copy in which every string is one line of plain text, and names neither a home nor the path to the project. */
export function shareable<Data>(data: Data, project: string | null): Data {
  const clean = (text: string): string => {
    const isNested = project !== null && project.lastIndexOf('/') > 0;
    const inProject = isNested ? text.replaceAll(`${project}/`, './') : text;
    return inert(withoutHomes(inProject));
  };
  return JSON.parse(JSON.stringify(data), (_key, value) =>
    typeof value === 'string' ? clean(value) : value,
  );
}

/** The folder's own name, or `~` where that would be the user's. */
export function projectName(project: string): string {
  return withoutHomes(project).split('/').at(-1) || project;
}

function withoutHomes(text: string): string {
  return text.replace(HOME_FOLDER, '~').replace(ABOVE_CODEX, '~');
}
