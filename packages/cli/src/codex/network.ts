import { BlockList, isIP } from 'node:net';
import { resolve } from 'node:path';
import { LOOPBACK } from '@blackbox/core/home/address';
import type { FromVariable, Upstream } from '@blackbox/core/model/route';

/** The outbound proxy and CA file that Codex would have used to reach `baseUrl`. */
export function networkSettings(
  baseUrl: string,
  env: NodeJS.ProcessEnv,
  cwd: string,
): Omit<Upstream, 'baseUrl'> {
  const proxy = proxyFor(new URL(baseUrl), env);
  const caFile = firstSet(env, ['CODEX_CA_CERTIFICATE', 'SSL_CERT_FILE']);
  return {
    ...(proxy && { proxy }),
    ...(caFile && { caFile: { ...caFile, value: resolve(cwd, caFile.value) } }),
  };
}

/** Keeps Codex's requests to the recorder away from an outbound proxy. Gives only the variables that change. */
export function loopbackExemption(env: NodeJS.ProcessEnv): Record<string, string> {
  // A program reads one spelling and falls back on the other, so a new one starts from the old one's list.
  const upper = env.NO_PROXY || env.no_proxy || '';
  const lower = env.no_proxy || env.NO_PROXY || '';

  // Codex reads the upper case, where `*` does not cover addresses. To curl, `*` counts only by itself.
  const wanted = { NO_PROXY: withLoopback(upper), no_proxy: lower === '*' ? lower : withLoopback(lower) };
  return Object.fromEntries(Object.entries(wanted).filter(([name, value]) => env[name] !== value));
}

function withLoopback(list: string): string {
  if (entriesOf(list).includes(LOOPBACK)) return list;
  return list === '' ? LOOPBACK : `${list},${LOOPBACK}`;
}

function proxyFor({ protocol, hostname }: URL, env: NodeJS.ProcessEnv): FromVariable | null {
  const name = protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = firstSet(env, [name, name.toLowerCase(), 'ALL_PROXY', 'all_proxy']);
  const exempt = entriesOf(firstSet(env, ['NO_PROXY', 'no_proxy'])?.value ?? '');
  const host = withoutBrackets(hostname);

  if (!proxy || exempt.some((entry) => covers(entry, host))) return null;
  return proxy.value.includes('://') ? proxy : { ...proxy, value: `http://${proxy.value}` };
}

function covers(entry: string, host: string): boolean {
  if (entry === '*') return true;
  if (isIP(host)) return coversAddress(entry, host);
  const domain = entry.toLowerCase().replace(/^\./, '');
  return host === domain || host.endsWith(`.${domain}`);
}

/** The entry is an address or a CIDR block. */
function coversAddress(entry: string, address: string): boolean {
  const [start = '', prefix] = entry.split('/');
  const [family, bits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const network = withoutBrackets(start);
  const length = prefix === undefined ? bits : Number(/^\d+$/.exec(prefix)?.[0]);
  if (isIP(network) !== isIP(address) || !(length <= bits)) return false;

  const block = new BlockList();
  block.addSubnet(network, length, family);
  return block.check(address, family);
}

function firstSet(env: NodeJS.ProcessEnv, names: string[]): FromVariable | null {
  const variable = names.find((name) => env[name]?.trim());
  return variable ? { variable, value: env[variable]?.trim() ?? '' } : null;
}

function entriesOf(list: string): string[] {
  return list
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
