import { existsSync, readFileSync } from 'node:fs';
import tls from 'node:tls';

const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Trusts what Codex would: the public roots, the system's, and the run's own certificate file. */
export function trustedContext(caFile: string | undefined): tls.SecureContext {
  const own = caFile === undefined ? [] : [readOwnCertificates(caFile)];
  return tls.createSecureContext({ ca: [...tls.rootCertificates, ...systemCertificates(), ...own] });
}

function systemCertificates(): string[] {
  // From Node 22.15 the system's store can be asked for, the macOS keychain included.
  const { getCACertificates } = tls as { getCACertificates?: (kind: 'system') => string[] };
  const bundle = SYSTEM_BUNDLES.find((path) => existsSync(path));
  return getCACertificates?.('system') ?? (bundle ? [readFileSync(bundle, 'utf8')] : []);
}

function readOwnCertificates(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (cause) {
    throw Object.assign(new Error(`Cannot read the certificate file ${path}`, { cause }), {
      code: 'CERT_FILE',
    });
  }
}
