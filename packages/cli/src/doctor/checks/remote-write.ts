import { withoutUrlSecrets } from '@blackbox/core/privacy/urls';
import { logOf } from '../../stack/containers.ts';
import { failed, ok, skipped } from '../check.ts';
import { serviceCheck } from '../service-check.ts';

// Prometheus gives the reason for a failed send only in its log, and may give it only once a minute.
const RECENTLY = '70s';
const FAILED_SEND = /component=remote.*(?:Failed to send|non-recoverable).* err="(.+)"/;

export const remoteWrite = serviceCheck('remote-write', 'prometheus', async (container, machine) => {
  const url = machine.stack().remoteWrite;
  if (url === null) return skipped('It is not set.');

  const lines = await logOf(container, RECENTLY);
  const reason = lines.map((line) => FAILED_SEND.exec(line)?.[1]).findLast(Boolean);
  return reason
    ? failed(
        `Sending to ${url} fails: ${withoutUrlSecrets(reason.replaceAll('\\"', '"'))}`,
        'Check the URL and remote_write_secret_file, and run `blackbox up` again.',
      )
    : ok(`No send to ${url} has failed in the last minute.`);
});
