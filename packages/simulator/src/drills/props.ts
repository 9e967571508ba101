import { type Reply, type ReplyOptions, replies, runs, says } from '../reply.ts';

export const DONE = says('The task is done.');
export const LOOKS_AROUND = 'git status --short';

/** The test fails, always in the same words, until the project has a file named `fixed`. */
export const WRITES_TEST = runs(
  `echo 'test -e fixed || { echo "FAIL: expected 2, got 3"; exit 1; }' > test.sh && chmod +x test.sh`,
);
export const RUNS_TEST = runs('./test.sh');

export function times(count: number, reply: Reply): Reply[] {
  return Array.from({ length: count }, () => reply);
}

export function billed(input: number, cached = 0): ReplyOptions {
  return { tokens: { input, cached, output: 400, reasoning: 150 } };
}

export function compacts(input: number): Reply {
  return replies([{ type: 'compaction', encrypted_content: 'summary' }], billed(input, input));
}
