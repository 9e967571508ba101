import { expect, test } from 'vitest';
import { loopbackExemption, networkSettings } from './network.ts';

const PROXY = 'http://proxy.test:3128';
const proxyOf = (url: string, env: NodeJS.ProcessEnv) => networkSettings(url, env, '/').proxy;

test("the proxy is chosen by the URL's scheme, upper case first, then ALL_PROXY", () => {
  const env = {
    HTTPS_PROXY: PROXY,
    https_proxy: 'http://other.test',
    HTTP_PROXY: '',
    all_proxy: 'socks5://s.test',
  };
  expect(proxyOf('https://a.test/v1', env)).toEqual({ variable: 'HTTPS_PROXY', value: PROXY });
  expect(proxyOf('http://a.test/v1', env)).toEqual({ variable: 'all_proxy', value: 'socks5://s.test' });
  expect(proxyOf('http://a.test/v1', { HTTPS_PROXY: PROXY })).toBeUndefined();
});

test('a proxy with no scheme is an HTTP proxy', () => {
  expect(proxyOf('https://a.test', { HTTPS_PROXY: 'proxy.test:3128' })?.value).toBe(PROXY);
});

test.each([
  ['*', 'a.test', true],
  ['other.test, A.test', 'api.a.test', true],
  ['.a.test', 'a.test', true],
  ['a.test', 'data.test', false],
  ['192.0.2.0/24', '192.0.2.7', true],
  ['192.0.2.0/30', '192.0.2.7', false],
  ['192.0.2.0/,192.0.2.0/99,2.7', '192.0.2.7', false],
  ['::1', '[::1]', true],
])('NO_PROXY=%s exempts %s: %s', (list, host, exempt) => {
  expect(proxyOf(`https://${host}/v1`, { HTTPS_PROXY: PROXY, no_proxy: list }) === undefined).toBe(exempt);
});

test("Codex's own CA variable beats the general one, and its path is made absolute", () => {
  const env = { CODEX_CA_CERTIFICATE: 'ca.pem', SSL_CERT_FILE: '/other.pem' };
  expect(networkSettings('https://a.test', env, '/project').caFile).toEqual({
    variable: 'CODEX_CA_CERTIFICATE',
    value: '/project/ca.pem',
  });
});

test.each([
  [{}, { NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' }],
  [{ no_proxy: 'a.test' }, { NO_PROXY: 'a.test,127.0.0.1', no_proxy: 'a.test,127.0.0.1' }],
  [{ NO_PROXY: '*' }, { NO_PROXY: '*,127.0.0.1', no_proxy: '*' }],
  [{ NO_PROXY: '127.0.0.1', no_proxy: 'a.test, 127.0.0.1' }, {}],
])('loopback is added to %j', (env, added) => {
  expect(loopbackExemption(env)).toEqual(added);
});
