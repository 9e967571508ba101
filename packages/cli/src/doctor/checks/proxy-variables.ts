import { X509Certificate } from 'node:crypto';
import { hostKindOf } from '@blackbox/core/model/hosts';
import { readOrEmpty } from '../../codex/cache.ts';
import { failed, ok, warning } from '../check.ts';
import { targetCheck } from '../codex-check.ts';

const PROXY_SCHEME = /^(https?|socks(4a?|5h?)?):\/\//;

export const proxyVariables = targetCheck('proxy-variables', ({ upstream: { proxy, caFile }, url }) => {
  const { hostname } = new URL(url);
  if (caFile && !holdsCertificate(caFile.value)) {
    return failed(
      `${caFile.variable} names ${caFile.value}, where no certificate can be read.`,
      `Point ${caFile.variable} at a PEM file, or unset it.`,
    );
  }

  const trust = caFile ? `, trusting ${caFile.variable} (${caFile.value})` : '';
  if (!proxy) return ok(`${hostname} is reached directly${trust}.`);
  if (!PROXY_SCHEME.test(proxy.value) || !URL.canParse(proxy.value)) {
    return failed(
      `${proxy.variable} is not the URL of an HTTP or SOCKS proxy.`,
      'Write it as http://HOST:PORT, with any password percent-encoded.',
    );
  }

  // A password may hold a slash, so all up to the last @ goes.
  const address = proxy.value.replace(/\/\/.*@/, '//').replace(/\/?[?#].*/, '');
  const detail = `${hostname} is reached through ${proxy.variable} (${address})${trust}.`;
  return hostKindOf(url) === 'local'
    ? warning(detail, `A proxy can seldom reach a local server. Add ${hostname} to NO_PROXY.`)
    : ok(detail);
});

function holdsCertificate(path: string): boolean {
  try {
    return new X509Certificate(readOrEmpty(path)).raw.length > 0;
  } catch {
    return false;
  }
}
