import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readSettings } from './config.ts';
import { homeAt } from './paths.ts';

const CLEAN = `api_port = 9500

[prices."gpt-5.5"]
input = 1.25
output = 10

[thresholds]
recorder_idle = "90s"
`;

function read(text: string | Buffer, env = {}) {
  const home = homeAt(mkdtempSync(join(tmpdir(), 'blackbox-config-')));
  onTestFinished(() => rmSync(home.folder, { recursive: true }));
  writeFileSync(home.config, text);
  return readSettings(home, env);
}

test.each([
  ['as it is', CLEAN],
  ['with a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['indented, with no last newline', CLEAN.replace(/^/gm, '\t').trimEnd()],
  ['with a comment in Latin-1', Buffer.from(`# café\n${CLEAN}`, 'latin1')],
  ['with numbers in quotes', CLEAN.replace('9500', '"9500"').replace('1.25', "'$1.25'")],
])('a file saved %s is read', (_how, text) => {
  expect(read(text)).toEqual({
    api_port: 9500,
    prices: { 'gpt-5.5': { input: 1.25, output: 10 } },
    thresholds: { recorder_idle: 90_000 },
  });
});

test.each([
  ['90', '500_000'],
  ['"1m 30s"', '"500,000"'],
  ["'1.5 Minutes'", '"500K"'],
  ['" 90 sec "', '"0.5m"'],
  ['90.0', '5e5'],
])('a duration written %s and a count written %s are read', (duration, count) => {
  expect(read(`thresholds.recorder_idle = ${duration}\nguard.run.max_tokens = ${count}`)).toEqual({
    thresholds: { recorder_idle: 90_000 },
    guard: { run: { max_tokens: 500_000 } },
  });
});

test('the environment beats the file, unless it is empty', () => {
  expect(read(CLEAN, { BLACKBOX_API_PORT: ' 9600 ' }).api_port).toBe(9600);
  expect(read(CLEAN, { BLACKBOX_API_PORT: '' }).api_port).toBe(9500);
});

test.each([
  ['proxy_prot = 1', /config\.toml: proxy_prot is not a setting\. Did you mean proxy_port\?$/],
  ['[thresholds]\nrecorder_idel = 1', /Did you mean thresholds\.recorder_idle\?$/],
  ['[prices.mine]\ninptu = 1\noutput = 2', /^[^\n]*Did you mean prices\.mine\.input\?$/],
  ['recorder_idle = "2s"', /Move recorder_idle under \[thresholds\]/],
  ['[thresholds]\napi_port = 1', /Move api_port above the first \[table\]/],
  ['[prices.gpt-5.5]\ninput = 1\noutput = 2', /^[^\n]*needs quotes, as in \[prices\."gpt-5\.5"\]\.$/],
  ['[prices.mine]\noutput = 2', /prices\.mine\.input is missing/],
  ['api_port = 70000', /config\.toml: api_port is 70000\. It must be a port/],
  ['[thresholds]\nrecorder_idle = 5m', /config\.toml, line 2: .*needs quotes/],
  ['upstream = "ftp://me:secret@host/?key=secret"', /upstream is "ftp:\/\/host\/\?key="/],
  ['api_port =\u00a09500', /line 1: .*unusual space/],
  ['\nretention = “90d”', /line 2: .*curly quote/],
  [Buffer.from('api_port = 1', 'utf16le'), /Save it again as UTF-8/],
])('the mistake in %j is named', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a bad variable is named, rather than the file', () => {
  expect(() => read(CLEAN, { BLACKBOX_PROXY_PORT: 'ten' })).toThrow(/^BLACKBOX_PROXY_PORT is "ten"/);
});
