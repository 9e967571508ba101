import { readConfigFile } from '../home/config.ts';
import type { Config } from '../home/config-schema.ts';
import { stampOf } from '../home/files.ts';
import { messageOf } from '../model/errors.ts';
import { type Thresholds, thresholdsWith } from '../model/thresholds.ts';
import type { JudgingSettings } from '../store/settings.ts';
import { log } from './log.ts';

/** `config.toml` as it is now. While an edit has left it invalid, the last valid one stays in force. */
export class LiveConfig {
  current: Config = {};
  thresholds: Thresholds = thresholdsWith();
  problem: string | null = null;
  readonly #path: string;
  readonly #onChange: (settings: JudgingSettings) => void;
  #stamp: string | null = null;

  constructor(path: string, onChange: (settings: JudgingSettings) => void) {
    this.#path = path;
    this.#onChange = onChange;
  }

  /** For a new database, which lacks the settings. */
  announce(): void {
    if (this.#stamp !== null) this.#onChange({ ...this.current, stamp: this.#stamp });
  }

  /** Costs one `stat` where nothing has changed. */
  refresh(): void {
    try {
      const stamp = stampOf(this.#path);
      if (stamp === this.#stamp) return;
      this.#stamp = stamp;
      this.current = readConfigFile(this.#path);
      this.thresholds = thresholdsWith(this.current.thresholds);
      this.problem = null;
      this.#onChange({ ...this.current, stamp });
    } catch (error) {
      this.problem = messageOf(error);
      // The problem quotes the value, which can be a secret.
      log(`Keeping the last valid settings: ${this.#path} has a mistake, which \`blackbox up\` names.`);
    }
  }
}
