export interface Row {
  work: string;
  unit: string;
  /** Blackbox's figure. */
  value: number;
  /** Figures to show beside it, by name. */
  others?: Record<string, number>;
  /** Shown after those, and no part of the ratio: what the work costs with no recording. */
  floors?: Record<string, number>;
  /** A ceiling on the figure itself, or on its ratio to the lowest of the others. */
  target: { atMost: number } | { ratio: number };
}

export function formatRow(row: Row): string {
  const { work, unit, value, others, floors } = row;
  const beside = Object.entries({ ...others, ...floors }).map(
    ([name, figure]) => `${name} ${rounded(figure)}`,
  );
  const figure = `${rounded(value)} ${unit}`;
  return `  ${work.padEnd(36)}${figure.padEnd(11)}${judgement(row).padEnd(36)}${beside.join(', ')}`.trimEnd();
}

function judgement({ value, unit, others = {}, target }: Row): string {
  if ('atMost' in target) return `${outcome(value, target.atMost)} target ${target.atMost} ${unit}`;

  const best = Math.min(...Object.values(others));
  if (best === Infinity) return 'not judged: no peer';
  if (best <= 0) return 'not judged: lost in noise';
  return `${outcome(value / best, target.ratio)} ratio ${(value / best).toFixed(2)}, target ${target.ratio}`;
}

function outcome(value: number, ceiling: number): string {
  return value <= ceiling ? 'met   ' : 'MISSED';
}

function rounded(value: number): string {
  return String(Number(value.toPrecision(3)));
}
