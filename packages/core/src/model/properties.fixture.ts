import fc from 'fast-check';

const FUZZ_SECONDS = Number(process.env.FUZZ_SECONDS);

/** The same `count` cases each time, or with `FUZZ_SECONDS` new ones for that long. A failure prints its seed. */
export function cases(count: number): { numRuns: number; seed?: number; interruptAfterTimeLimit?: number } {
  return FUZZ_SECONDS > 0
    ? { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: FUZZ_SECONDS * 1000 }
    : { numRuns: count, seed: 1 };
}

/** Text made mostly of a grammar's own pieces, which gets further into a parser than noise does. */
export function textOfPieces(pieces: string[], maxLength = 30): fc.Arbitrary<string> {
  const unit = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
  );
  return fc.array(unit, { maxLength, size: 'max' }).map((parts) => parts.join(''));
}

/** Cuts bytes into pieces of the given sizes, taken in turn. */
export function chunked(bytes: Buffer, sizes: number[]): Buffer[] {
  const chunks: Buffer[] = [];
  for (let start = 0; start < bytes.length; start += chunks.at(-1)?.length ?? 0)
    chunks.push(bytes.subarray(start, start + (sizes[chunks.length % sizes.length] ?? 1)));
  return chunks;
}

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });

/** The bytes, with a few of them changed, dropped or repeated. */
export function damaged(bytes: Buffer): fc.Arbitrary<Buffer> {
  const edit = fc.tuple(
    fc.nat(bytes.length),
    fc.integer({ min: -8, max: 8 }),
    fc.uint8Array({ maxLength: 2 }),
  );
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce(
        (old, [at, skipped, added]) =>
          Buffer.concat([old.subarray(0, at), added, old.subarray(Math.max(0, at + skipped))]),
        bytes,
      ),
    );
}

const ODD_VALUES: unknown[] = [
  ...[null, true, '', 'text', '\0', [], [[]], {}, '__proto__', 'constructor'],
  { toString: 1 },
  ...[0, -1, 0.5, 1e15, Number.MAX_SAFE_INTEGER, 1e308, '1e999', '-271821-04-20', '+275760-09-13T00:00:00Z'],
];

/** The JSON value, with some of its parts, at any depth, replaced by values that do not belong there. */
export function distorted(value: unknown): fc.Arbitrary<unknown> {
  const odd = fc.constantFrom(...ODD_VALUES);
  const partly = (): fc.Arbitrary<unknown> => {
    if (Array.isArray(value)) return fc.tuple(...value.map(distorted));
    if (typeof value !== 'object' || value === null) return fc.constant(value);
    return fc.record(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, distorted(part)])));
  };
  return fc.oneof({ weight: 19, arbitrary: partly() }, { weight: 1, arbitrary: odd });
}
