import { correctionOf } from '@blackbox/core/model/base-url';
import { codeOf, messageOf } from '@blackbox/core/model/errors';
import { NO_CONFIDENCES, redactMessage } from '@blackbox/core/privacy/redact';
import { UntrustedUpstream } from '@blackbox/core/proxy/outbound';
import { failed, type Outcome, ok, skipped, warning } from '../check.ts';
import { codexCheck } from '../codex-check.ts';
import type { Target } from '../codex-setup.ts';
import { type Answer, probe } from '../probe.ts';

export const upstream = codexCheck('upstream', async ({ provider }, machine) => {
  if (provider.fixedBy !== null) return skipped('The provider cannot be recorded.');
  const target = await machine.target();
  return examineUrl(target).catch((error) => unreachable(target, error));
});

async function examineUrl(target: Target): Promise<Outcome> {
  const { url } = target;
  const base = url.replace(/\/responses(\?.*)?$/, '');
  const correction = correctionOf(url);
  const status = await statusUnder(base, target);

  if (status === 407)
    return failed(`The proxy wants a login on the way to ${url}.`, 'Put the login in the URL of the proxy.');
  if (status !== null && status >= 500)
    return warning(`${url} answers ${status}.`, 'Check the server, or the gateway before it.');
  if (status !== null && status >= 300 && status < 400)
    return warning(`${url} redirects, with ${status}.`, 'Set the base URL to where the server is now.');

  // Many gateways ask for a login on every path, so that shows no more than that the host is there.
  const wantsLogin = status === 401 || status === 403;
  if (status !== null && !wantsLogin) return ok(`${url} answers.`);
  if (correction.isCertain) return failed(`${url} has a part twice.`, correction.advice);
  if (wantsLogin) return ok(`${url} is reached, and wants a login, which the probe does not send.`);

  if ((await statusUnder(correction.base, target)) !== null)
    return failed(`${url} is not found, but ${correction.base} answers.`, correction.advice);
  return warning(
    `${url} is reached, but neither it nor the list of models is found. Some servers answer only a POST there.`,
    `If runs fail with 404: ${correction.advice}`,
  );
}

/** Some servers answer 404 to the wrong method, so their list of models is asked for next. `null` for neither. */
async function statusUnder(base: string, target: Target): Promise<number | null> {
  for (const path of ['/responses', '/models']) {
    const answer = await probe(base + path, target.upstream);
    if (!isAbsent(answer)) return answer.status;
  }
  return null;
}

/** For an unknown path, LM Studio answers 200 with an error, and a server with a web page answers with that. */
function isAbsent({ status, body }: Answer): boolean {
  return status === 404 || (status === 200 && ('error' in body || Object.keys(body).length === 0));
}

function unreachable({ url, upstream: { proxy, caFile } }: Target, error: unknown): Outcome {
  const reason = redactMessage(messageOf(error), NO_CONFIDENCES) || codeOf(error);
  if (error instanceof UntrustedUpstream) {
    return failed(
      `TLS to ${url} fails${caFile ? `, trusting ${caFile.variable}` : ''}: ${reason}`,
      "Check the URL's scheme and host. For a private authority, point CODEX_CA_CERTIFICATE at its certificate.",
    );
  }
  return failed(
    `${url} cannot be reached${proxy ? ` through ${proxy.variable}` : ''}: ${reason}`,
    proxy
      ? `Check ${proxy.variable}, or add the host to NO_PROXY.`
      : 'Check the network, the URL, and that the server runs.',
  );
}
