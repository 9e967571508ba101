export type Source = 'wire' | 'process' | 'rollout' | 'policy';

export interface CauseEntry {
  /** The witness that usually shows it. */
  source: Source;
  meaning: string;
  /** The next action, where a finding has no better one. */
  fix: string;
}

export type CauseEntries = Record<string, CauseEntry>;
