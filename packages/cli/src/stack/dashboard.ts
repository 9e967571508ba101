import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SignInCode } from '@blackbox/core/api/views';
import { LOOPBACK } from '@blackbox/core/home/address';
import type { RecorderClient } from './client.ts';

const BROWSER_WAIT_MS = 30_000;

/** It works once. The code is in the fragment, which a browser sends to no server. */
export async function signInUrl(recorder: RecorderClient): Promise<string> {
  const { code } = await recorder.call<SignInCode>('POST', '/api/sign-in-codes');
  return `${recorder.apiUrl}/#code=${code}`;
}

/**
 * Answers whether a browser came for the URL. A browser's arguments stay in the process list for as long as it
 * runs, so it is given a redirect that answers once. A file would not do: a sandboxed browser cannot read it.
 */
export async function showInBrowser(url: string): Promise<boolean> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const path = `/${randomUUID()}`;

  const hasCome = await new Promise<boolean>((resolve) => {
    server.on('request', (request, response) => {
      if (request.url !== path) return void response.writeHead(404).end();
      response.writeHead(303, { location: url, 'cache-control': 'no-store' }).end(() => resolve(true));
    });
    setTimeout(resolve, BROWSER_WAIT_MS, false).unref();
    launchBrowser(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}${path}`, () =>
      resolve(false),
    );
  });
  server.close().closeAllConnections();
  return hasCome;
}

function launchBrowser(url: string, onFailure: () => void): void {
  const named = process.env.BROWSER?.trim() || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  // By custom it is a list with colons, of commands that may have arguments and a `%s` for the URL.
  const [opener = named, ...args] = existsSync(named) ? [named] : named.replace(/(?<=.):.*/, '').split(/\s+/);
  spawn(opener, [...args.filter((argument) => argument !== '%s'), url], { stdio: 'ignore', detached: true })
    .on('error', onFailure)
    .on('exit', (code) => code === 0 || onFailure())
    .unref();
}
