const OTHER = 'other';
const PLAIN_NAME = /^[\w][\w.:/-]{0,63}$/;

/** The values of a label that come from outside. The first ones seen get their own; the rest share `other`. */
export class CappedLabel {
  readonly #values = new Set<string>();
  readonly #cap: number;

  constructor(cap: number) {
    this.#cap = cap;
  }

  valueFor(name: string | null): string {
    if (name === null) return 'unknown';
    if (this.#values.size < this.#cap && PLAIN_NAME.test(name)) this.#values.add(name);
    return this.#values.has(name) ? name : OTHER;
  }
}
