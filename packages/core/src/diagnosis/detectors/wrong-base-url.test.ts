import { expect, test } from 'vitest';
import { completed, failed, findingsAt } from '../wire-facts.fixture.ts';

test.each([
  ['http://box:8080/responses', /adding \/v1.*: http:\/\/box:8080\/v1$/],
  ['http://box:8080/v1/v1/responses?key=', /doubled \/v1.*: http:\/\/box:8080\/v1$/],
  ['http://box:8080/v1/responses/responses', /Remove \/responses.*: http:\/\/box:8080\/v1$/],
  ['http://box:8080/v1/responses', /without \/v1/],
])('404 from %s is given with the whole URL and a correction', (url, correction) => {
  expect(findingsAt(60_000, [failed(0, 'wrong_base_url', {}, { url })])).toMatchObject([
    {
      cause: 'wrong_base_url',
      severity: 'stop',
      summary: expect.stringContaining(url),
      next_action: expect.stringMatching(correction),
    },
  ]);
});

test('a URL that has answered, before or after, is not called wrong', () => {
  const notFound = failed(500, 'wrong_base_url');
  expect(findingsAt(60_000, [completed(0), notFound])).toMatchObject([
    { cause: 'request_rejected', severity: 'stop' },
  ]);
  expect(findingsAt(60_000, [notFound, completed(900)])).toMatchObject([
    { cause: 'request_rejected', active: false },
  ]);
});
