type HostKind = 'openai' | 'public' | 'local';

const OPENAI = /(^|\.)(openai|chatgpt)\.com$/;
const PRIVATE_ADDRESS =
  /^(127\.|10\.|0\.|192\.168\.|169\.254\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.)[\d.]+$|^\[(::1\]|f[cde])/;
const LOCAL_NAME = /^[^.[]+$|\.(localhost|local|lan|internal|home\.arpa|ts\.net)$/;

/** A local server can take many minutes over a long prompt, and a retry throws that work away. */
export function hostKindOf(url: string | null): HostKind {
  const hostname = url !== null && URL.canParse(url) ? new URL(url).hostname : 'unknown.example';
  if (OPENAI.test(hostname)) return 'openai';
  return PRIVATE_ADDRESS.test(hostname) || LOCAL_NAME.test(hostname) ? 'local' : 'public';
}
