import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Config } from '@blackbox/core/home/config-schema';
import { expandTilde, type Home } from '@blackbox/core/home/paths';
import { codeOf, EXIT, UserError } from '@blackbox/core/model/errors';
import { originOf } from '../settings.ts';

export interface RemoteWrite {
  url: string;
  username?: string;
  tenant?: string;
  /** A password where there is a user name; otherwise a bearer token. */
  secret?: string;
}

export const SECRET_FILE = 'remote-write-secret';

export function remoteWriteFrom(home: Home, settings: Config, flag?: string): RemoteWrite | null {
  const url = flag ?? settings.remote_write;
  const { remote_write_username: username, remote_write_tenant: tenant } = settings;
  if (url === undefined) return null;

  const { username: userInUrl, password: passwordInUrl } = new URL(url);
  if (userInUrl || passwordInUrl) {
    throw new UserError(
      'The remote-write URL holds credentials, which Prometheus would show to local users. ' +
        'Set remote_write_username and remote_write_secret_file instead.',
      EXIT.usage,
    );
  }

  const file = settings.remote_write_secret_file;
  if (file === undefined && username !== undefined) {
    throw new UserError(
      `${originOf('remote_write_username', home)} needs a password. Name its file in remote_write_secret_file.`,
      EXIT.usage,
    );
  }
  return { url, username, tenant, secret: file === undefined ? undefined : readSecret(home, file) };
}

/** The lines to add to `prometheus.yml`. The value is JSON, which is also YAML. */
export function remoteWriteBlock({ url, username, tenant, secret }: RemoteWrite): string {
  const credentials =
    username === undefined
      ? { authorization: { credentials_file: SECRET_FILE } }
      : { basic_auth: { username, password_file: SECRET_FILE } };
  const entry = {
    url,
    ...(secret !== undefined && credentials),
    ...(tenant !== undefined && { headers: { 'X-Scope-OrgID': tenant } }),
  };
  return `\nremote_write: ${JSON.stringify([entry])}\n`;
}

function readSecret(home: Home, file: string): string {
  const path = resolve(home.folder, expandTilde(file));
  let problem = 'is empty';
  try {
    const secret = readFileSync(path, 'utf8').trim();
    if (secret !== '') return secret;
  } catch (error) {
    problem = `cannot be read (${codeOf(error)})`;
  }
  throw new UserError(
    `${path}, named by ${originOf('remote_write_secret_file', home)}, ${problem}. Put the token or password in it.`,
    EXIT.usage,
  );
}
