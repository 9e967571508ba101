import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases, chunked, chunkSizes, distorted, textOfPieces } from '../model/properties.fixture.ts';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { NO_CONFIDENCES } from '../privacy/redact.ts';
import { BodyReader } from './body.ts';
import { NO_BOOKMARK } from './bookmark.ts';
import { classifyError } from './failure.ts';
import { MEBIBYTE } from './limits.ts';
import { ReplyReader } from './reply.ts';
import { readRequest } from './request.ts';
import { innerCalls } from './script.ts';
import { describeCommand, toolCallsIn } from './tool-calls.ts';
import { readToolOutput } from './tool-output.ts';

const hash = keyedHash('token');
const nested = (depth: number) => `${'['.repeat(depth)}${']'.repeat(depth)}`;

function bodyOf(chunks: Buffer[]) {
  const events: string[] = [];
  const body = new BodyReader(false, (data) => events.push(data));
  for (const chunk of chunks) body.write(chunk);
  return { whole: body.end(), events, isOpaque: body.isOpaque };
}

test('any body at all reads the same in any chunking', () => {
  const pieces = [
    'data:',
    'data: ',
    'event:',
    'id:',
    'retry:',
    ':',
    '\n',
    '\n\n',
    '\r',
    '\r\n',
    ' ',
    '{}',
    'é',
    '\uFEFF',
  ];
  fc.assert(
    fc.property(textOfPieces(pieces), chunkSizes, (text, sizes) => {
      const bytes = Buffer.from(text);
      expect(
        bodyOf(
          chunked(
            bytes,
            sizes.map((size) => 1 + (size % 7)),
          ),
        ),
      ).toEqual(bodyOf([bytes]));
    }),
    cases(1000),
  );
});

test('an error of any shape is classified, with a short message and a real time to retry', () => {
  const error = {
    code: 'rate_limit',
    type: 'x',
    message: 'Try again in 2s',
    resets_at: 2e9,
    resets_in_seconds: 5,
    n_ctx: 9,
  };
  fc.assert(
    fc.property(distorted({ error, detail: 'Why' }), distorted('3'), (body, retry) => {
      const stated = { status: 429, headers: { 'retry-after': retry }, body };
      const { message, retry_at } = classifyError(stated, NO_CONFIDENCES, 1.8e12);
      expect(message?.length ?? 0).toBeLessThanOrEqual(300);
      expect(new Date(retry_at ?? 0).getTime()).not.toBeNaN();
    }),
    cases(1000),
  );
});

test('every call found in any script stands in it', () => {
  const pieces = [
    ...[
      'tools.exec_command(',
      'tools["a"](',
      'tools[x](',
      'tools?.b(',
      '{cmd:"ls"}',
      '{...a}',
      '{[k]:1n}',
      '{__proto__:1}',
    ],
    ...[
      ')',
      ');',
      'await ',
      '`a$',
      '{b}`',
      '/x/',
      ',',
      '\n',
      'tools.a(1);',
      'tools.shell({cmd:/x/});',
      '()=>',
    ],
  ];
  fc.assert(
    fc.property(textOfPieces(pieces, 6), (script) => {
      const inner = innerCalls(script);
      for (const { source } of inner) expect(script).toContain(source);
      const calls = toolCallsIn({ type: 'custom_tool_call', name: 'exec', input: script }, hash);
      expect(calls).toHaveLength(1 + inner.length);
    }),
    cases(1000),
  );
});

test('of any shell line, no more than a short program name is kept', () => {
  const pieces = [
    ...' \n\'"`\\#;&|()<>{}$*=',
    '$(',
    '${',
    '&&',
    '<<EOF',
    'A=',
    'cd',
    'env',
    'git',
    'status',
    'sed',
    ' -i',
  ];
  fc.assert(
    fc.property(textOfPieces(pieces), (line) => {
      expect(describeCommand(line, hash).program ?? 'none').toMatch(/^[\w.+-]{1,40}( [a-z]+)?$/);
    }),
    cases(2000),
  );
});

test('of any tool output, an exit code is a whole number and agrees with the failure', () => {
  const pieces = [
    'Exit code: ',
    'Process exited with code ',
    '{"chunk_id',
    '"exit_code":',
    '-',
    '0',
    '1',
    '9'.repeat(160),
    '\n',
    'bwrap: ',
  ];
  fc.assert(
    fc.property(textOfPieces(pieces, 8), (text) => {
      const { exit_code, failed } = readToolOutput(text, hash);
      if (exit_code !== null)
        expect([Number.isSafeInteger(exit_code), failed]).toEqual([true, exit_code !== 0]);
    }),
    cases(1000),
  );
});

test.each([
  ['too deep', nested(513)],
  ['with too many values', `[${'{},'.repeat(1_000_000)}{}]`],
  ['with too many items', `${'1,'.repeat(200_000)}1`],
])('a request %s is left unread', (_how, items) => {
  const read = (text: string) =>
    readRequest({ chunks: [Buffer.from(`{"input":[${text}]}`)], bookmark: NO_BOOKMARK }, hash);
  expect(read(nested(512))).not.toBeNull();
  expect(read(items)).toBeNull();
});

test('a long event that is too deep is a gap, and a short one still gives its call', () => {
  const read = (depth: number) => {
    const reply = new ReplyReader(hash);
    reply.readEvent(
      `{"type":"response.output_item.done","item":{"type":"web_search_call","action":${nested(depth)}}}`,
    );
    return reply;
  };
  expect(read(MEBIBYTE)).toMatchObject({ hasGaps: true, toolCalls: [] });
  expect(read(50_000)).toMatchObject({ hasGaps: false, toolCalls: [{ tool: 'web_search' }] });
});

test('a script of too many tokens is left unread', () => {
  const script = (count: number) =>
    `${Array.from({ length: count }, (_, index) => `let a${index};`).join('')}tools.a()`;
  expect(innerCalls(script(1000))).toHaveLength(1);
  expect(innerCalls(script(20_000))).toEqual([]);
});

// Where time grows with the square of the size, each of these takes many minutes.

test('a stream that begins with endless white space is still followed', () => {
  const padding = Array(30_000).fill(Buffer.alloc(1000, ' '));
  expect(bodyOf([...padding, Buffer.from('data: 1\n\n')]).events).toEqual(['1']);
});

test('a tool with an endless namespace gets a short name', () => {
  const item = { type: 'function_call', name: 'a', namespace: `mcp${'_'.repeat(2 * MEBIBYTE)}x` };
  expect(toolCallsIn(item, hash)).toMatchObject([{ tool: 'mcp__a' }]);
});

test('of endless quota windows, the last few are kept', () => {
  const reply = new ReplyReader(hash);
  for (let index = 1; index <= 50_000; index += 1) {
    const rate_limits = { primary: { used_percent: 1, window_minutes: index } };
    reply.readEvent(JSON.stringify({ type: 'codex.rate_limits', rate_limits }));
  }
  expect(reply.quota).toHaveLength(32);
});
