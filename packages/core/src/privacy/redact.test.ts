import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases, textOfPieces } from '../model/properties.fixture.ts';
import { credentialsIn, NO_CONFIDENCES, redactMessage } from './redact.ts';
import { withoutUrlSecrets } from './urls.ts';

const UPSTREAM = new URL('https://upstream.test/v1/responses');
const conversationOf = (text: string) =>
  JSON.stringify({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
const redactAfter = (prompt: string, message: string) =>
  redactMessage(message, { credentials: [], conversation: conversationOf(prompt) });

test.each([
  'Your input exceeds the context window of this model. Please adjust your input and try again.',
  "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
  "Invalid 'input[3].id': string too long. Expected a string with maximum length 64, but got a string with length 80 instead.",
  "The 'gpt-5.1-codex' model is not supported when using Codex with a ChatGPT account.",
  'Rate limit reached for gpt-5.5 on tokens per min (TPM): Limit 500000, Used 480000, Requested 41000. Please try again in 2.52s.',
  'You exceeded your current quota. Read the docs: https://platform.openai.com/docs/guides/error-codes/api-errors.',
  "You've hit your usage limit. It doesn't reset until 5:30 PM.",
  'request (9123 tokens) exceeds the available context size (4096 tokens), try increasing it',
  "'type' of tool must be 'function'",
  'tools param requires --jinja flag',
  'The model `Qwen/Qwen3-32B` does not exist.',
  "This model's maximum context length is 32768 tokens. However, your request has 40211 input tokens.",
  '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
])('an error that holds nothing private is kept whole: %s', (message) => {
  expect(redactAfter("The input tool call doesn't fit this reasoning effort.", message)).toBe(message);
});

test.each([
  [
    'Incorrect API key provided: sk-proj-********abcd. Check it.',
    'Incorrect API key provided: [redacted]. Check it.',
  ],
  ['Failed to parse input at pos 12: the whole answer', 'Failed to parse input at pos 12: [redacted]'],
  [
    `error parsing tool call: raw='rm the plans', err=bad`,
    'error parsing tool call: raw=[redacted], err=bad',
  ],
  ['Invalid body: {"input":"the plans"}', 'Invalid body: [redacted]'],
  [
    "1 validation error:\n  {'type': 'missing', 'loc': ('body', 'input'), 'msg': 'Field required', 'input': {'text': 'plans'}}",
    '1 validation error: Field required [redacted]',
  ],
])('what an error quotes is masked, and its reason stays: %s', (message, kept) => {
  expect(redactMessage(message, NO_CONFIDENCES)).toBe(kept);
});

test.each([
  ['fire the whole team', 'Cannot do: fire the whole team.', 'Cannot do: [redacted].'],
  ['fire\nthe "whole"\tteam', 'Flagged: FIRE THE WHOLE TEAM', 'Flagged: [redacted]'],
  ['log in with hunter2', "Bad word 'hunter2' found", 'Bad word [redacted] found'],
  ['layoffs', 'Refused: layoffs', 'Refused: [redacted]'],
  ['请解雇整个团队吧', 'Refused:解雇整个团队', 'Refused:[redacted]'],
  ["the dogs' bone is here", "Bad 'the dogs' bone is here' input", 'Bad [redacted] input'],
])('an echo of the prompt %j is masked', (prompt, message, kept) => {
  expect(redactAfter(prompt, message)).toBe(kept);
});

test.each([
  ['https://user:pass@host.test/v1?key=secret&b=2#secret', 'https://host.test/v1?key=&b='],
  ['see wss://host.test/v1?secret now', 'see wss://host.test/v1? now'],
])('%s loses its secrets', (text, kept) => {
  expect(withoutUrlSecrets(text)).toBe(kept);
});

test('no credential of a request survives, wherever it was sent and however it is quoted', () => {
  const places = [
    (secret: string) => credentialsIn({ authorization: `Bearer ${secret}` }, UPSTREAM),
    (secret: string) => credentialsIn({ authorization: `Bearer eyJhbGc.eyJleHA.${secret}` }, UPSTREAM),
    (secret: string) => credentialsIn({ 'x-house-key': secret }, UPSTREAM),
    (secret: string) => credentialsIn({ cookie: `a=1; session=${secret}` }, UPSTREAM),
    (secret: string) => credentialsIn({}, new URL(`?key=${encodeURIComponent(secret)}`, UPSTREAM)),
    (secret: string) => credentialsIn({}, new URL(`https://me:${encodeURIComponent(secret)}@upstream.test`)),
  ];
  const secrets = fc.stringMatching(/^[A-Za-z0-9_+/@-]{8,60}$/);
  const noise = fc.string({ maxLength: 150, size: 'max' });

  fc.assert(
    fc.property(secrets, fc.constantFrom(...places), noise, noise, (secret, place, before, after) => {
      const kept = redactMessage(before + secret + after, { credentials: place(secret), conversation: '' });
      expect(kept).not.toContain(secret);
    }),
    cases(2000),
  );
});

test('any message becomes one short line, without the credential planted in it', () => {
  const pieces = [
    ...'{["\'`\\ \n=:?&@#',
    'https://',
    ' at pos 1: ',
    'model ',
    'bearer ',
    'sk-',
    'word',
    'x'.repeat(290),
    'PLANTED-zq',
  ];
  fc.assert(
    fc.property(textOfPieces(pieces), textOfPieces(pieces), (message, conversation) => {
      const kept = redactMessage(message, { credentials: ['PLANTED-zq'], conversation });
      expect(kept).toMatch(/^.{0,300}$/);
      expect(kept).not.toContain('PLANTED');
    }),
    cases(1000),
  );
});

test('no word of a quoted passage of the prompt survives', () => {
  const words = fc.array(fc.stringMatching(/^zq[a-zé]{1,8}$/), { minLength: 6, maxLength: 40 });
  const joints = fc.constantFrom(' ', '\n', ', ', '" "', '\\', '\t', '-');
  const marks = fc.constantFrom('', '"', "'", '`');

  fc.assert(
    fc.property(words, joints, joints, marks, fc.nat(3), (prompt, sent, quoted, mark, start) => {
      const message = `Cannot take ${mark}${prompt.slice(start).join(quoted)}${mark} as input`;
      expect(redactAfter(prompt.join(sent), message)).toBe('Cannot take [redacted] as input');
    }),
    cases(1000),
  );
});
