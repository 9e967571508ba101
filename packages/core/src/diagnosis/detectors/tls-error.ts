import { codesOf, failureDetector } from '../failures.ts';

const NOT_TLS = /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|EPROTO/;

export const tlsError = failureDetector(
  'tls_error',
  ({ error }) => {
    const { host, proxy_variable, ca_variable } = error.evidence;
    const through = proxy_variable ? ` through the proxy in ${proxy_variable}` : '';
    const trusting = ca_variable ? `, trusting ${ca_variable}` : '';
    return {
      seen: `TLS to ${host} failed${through}${trusting}${codesOf(error)}`,
      next_action: NOT_TLS.test(error.code ?? '')
        ? 'The server may not speak TLS: try http:// in the base URL.'
        : undefined,
    };
  },
  { isFinal: true },
);
