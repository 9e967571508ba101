import { expect, test } from 'vitest';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { onlyWaits, toolCallsIn } from './tool-calls.ts';
import { readToolOutput } from './tool-output.ts';

const hash = keyedHash('token');
const script = (input: string) => toolCallsIn({ type: 'custom_tool_call', name: 'exec', input }, hash);

test('only real calls count in a script, and not those in its strings and comments', () => {
  const calls = script(`// tools.apply_patch("x")
    const note = 'tools.wait_agent({})';
    await Promise.all([tools.exec_command({ cmd: \`npm test \${note}\` }), tools['view_image']({ path })]);`);

  expect(calls.map(({ tool, program }) => program ?? tool)).toEqual(['exec', 'npm test', 'view_image']);
});

test('a script that is no JavaScript stands for itself', () => {
  expect(script('tools.exec_command({')).toMatchObject([{ tool: 'exec', kind: 'script' }]);
});

test('a command has one hash, however it was called', () => {
  const direct = { type: 'function_call', name: 'exec_command', arguments: '{"cmd":"ls -l"}' };
  const listed = { type: 'local_shell_call', action: { command: ['bash', '-lc', 'ls -l'] } };
  const [, inner] = script('tools.exec_command({ cmd: "ls -l", yield_time_ms: 5 })');

  expect([direct, listed].map((item) => toolCallsIn(item, hash)[0].hash)).toEqual([inner.hash, inner.hash]);
});

test.each([
  ['tools.write_stdin({ session_id: 1, chars: "" })', true],
  ['tools.write_stdin({ session_id: 1, chars: answer })', false],
  ['tools.exec_command({ cmd: "sleep 5" })', true],
  ['tools.exec_command({ cmd: "sleep 5; make" })', false],
  ['text(1 + 1)', false],
])('whether %s only waits is %s', (source, waits) => {
  expect(onlyWaits(script(source))).toBe(waits);
});

test('two runs of one failing command hash alike, and another failure does not', () => {
  const output = (id: string, seconds: number, text: string) =>
    readToolOutput(
      `Chunk ID: ${id}\nWall time: ${seconds} seconds\nProcess exited with code 3\nOutput:\n${text}`,
      hash,
    );
  const first = output('a1', 0.5, '2 failed in 31ms');

  expect(first).toMatchObject({ exit_code: 3, failed: true });
  expect(output('b2', 1.25, '2 failed in 48ms').output_hash).toBe(first.output_hash);
  expect(output('a1', 0.5, '3 failed in 31ms').output_hash).not.toBe(first.output_hash);
});
