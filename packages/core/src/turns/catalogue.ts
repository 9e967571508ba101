import type { ContextWindows } from '../model/route.ts';

/** What one Codex installation believes about models. */
export class Catalogue {
  readonly #windows: ContextWindows;

  constructor(windows: ContextWindows = { byModel: {}, otherwise: null }) {
    this.#windows = windows;
  }

  knows(model: string | null): boolean {
    return model !== null && Object.hasOwn(this.#windows.byModel, model);
  }

  /** Codex's effective window. For a model that it does not know, it only guesses, so this is `null`. */
  window(model: string | null): number | null {
    return (this.knows(model) ? this.#windows.byModel[model ?? ''] : this.#windows.otherwise) ?? null;
  }
}
