// The entities of rules/schema.cedarschema.

export type FileAction = 'read' | 'write' | 'delete' | 'mention';

/** `unparsed`: not valid, or not Bash. `dynamic`: made at run time. `interpreted`: Python and its like. */
export type CodeKind = 'unparsed' | 'dynamic' | 'interpreted';

type Program = {
  name: string;
  args: string[];
  options: string[];
  subcommand: string;
  line: string;
  wrappers: string[];
  dynamic: boolean;
};

type File = {
  path: string;
  name: string;
  program: string;
  in_project: boolean;
  in_data_folder: boolean;
  dynamic: boolean;
};

/** One thing that an action does. */
export type Part =
  | { action: 'run'; type: 'Program'; attributes: Program }
  | { action: FileAction; type: 'File'; attributes: File }
  | { action: 'evaluate'; type: 'Code'; attributes: { kind: CodeKind; text: string } }
  | { action: 'call'; type: 'Tool'; attributes: { name: string; server: string; input: string } };

/** The absolute folders that paths are held against. */
export interface Places {
  project: string;
  userHome: string;
  dataFolder: string;
}

/** Stands for what is known only at run time. */
export const UNKNOWN = '?';

export function codePart(kind: CodeKind, text: string): Part {
  return { action: 'evaluate', type: 'Code', attributes: { kind, text } };
}

export function idOf({ type, attributes }: Part): string {
  if (type === 'File') return attributes.path;
  return type === 'Code' ? attributes.kind : attributes.name;
}
