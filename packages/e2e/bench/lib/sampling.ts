const ROUNDS = 5;

/** Pools each subject's samples over the rounds. The order rotates, so that drift falls on all alike. */
export async function interleave<Subject>(
  subjects: Subject[],
  sample: (subject: Subject) => Promise<number[]>,
  rounds = ROUNDS,
): Promise<(subject: Subject) => number[]> {
  const pooled = new Map<Subject, number[]>(subjects.map((subject) => [subject, []]));
  for (let round = 0; round < rounds; round += 1) {
    const first = round % subjects.length;
    for (const subject of [...subjects.slice(first), ...subjects.slice(0, first)]) {
      pooled.get(subject)?.push(...(await sample(subject)));
    }
  }
  return (subject) => pooled.get(subject) ?? [];
}

export function percentile(samples: number[], rank: number): number {
  const value = samples.toSorted((one, other) => one - other)[Math.ceil((samples.length * rank) / 100) - 1];
  if (value === undefined) throw new Error('No samples were taken.');
  return value;
}

/** Milliseconds on a clock that all processes share, unlike `performance.now()`. */
export function machineTime(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}

export async function timeOnce(command: () => Promise<unknown>): Promise<number[]> {
  const startedAt = performance.now();
  await command();
  return [performance.now() - startedAt];
}
