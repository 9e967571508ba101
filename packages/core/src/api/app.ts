import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import type { Address } from '../home/address.ts';
import { isSameSecret, proofOf } from '../home/token.ts';
import { UserError } from '../model/errors.ts';
import { asNumber, asObject } from '../model/json.ts';
import { VERSION } from '../model/version.ts';
import { foreignReason } from '../proxy/gate.ts';
import { describeFault, log } from '../recorder/log.ts';
import type { Health } from '../recorder/protocol.ts';
import type { Recorder } from '../recorder/recorder.ts';
import { controlRoutes } from './control.ts';
import { runRoutes } from './runs.ts';

export interface ApiContext {
  recorder: Recorder;
  token: string;
  address: Address;
  saveAddress(): void;
  /** Resolves once the ports, the database and the lock are let go. The caller then ends the process. */
  close(reason: string): Promise<void>;
  /** Puts off the exit of an idle recorder. Scrapes do not. */
  noteUse(): void;
}

// Under Docker Desktop, Prometheus reaches the host's loopback by this name.
const SCRAPER_HOSTS = ['host.docker.internal'];

export function createApi(context: ApiContext): Express {
  const { recorder, token, address } = context;
  const app = express().disable('x-powered-by').disable('etag');

  app.use(refuseForeigners);
  app.get('/health', (request, response) => {
    const { nonce } = request.query;
    // A command that asks for the proof is about to rely on this recorder.
    if (nonce !== undefined) context.noteUse();
    const proof = typeof nonce === 'string' ? proofOf(token, nonce, address.ports) : undefined;
    response.json({ status: 'ok', pid: process.pid, version: VERSION, proof } satisfies Health);
  });
  app.get('/metrics', async (_request, response) => {
    response.setHeader('content-type', recorder.metrics.contentType).end(await recorder.metrics.text());
  });

  app.use(requireToken(context), express.json({ limit: '1mb' }));
  app.use('/api/recorder', controlRoutes(context));
  app.use('/api/runs', runRoutes(recorder));
  app.use((_request, response) => response.status(404).json({ error: 'There is no such route.' }));
  app.use(answerError);
  return app;
}

const refuseForeigners: RequestHandler = (request, response, next) => {
  const error = foreignReason(request, request.path === '/metrics' ? SCRAPER_HOSTS : []);
  if (error === null) next();
  else response.status(403).json({ error });
};

function requireToken({ token, noteUse }: ApiContext): RequestHandler {
  return (request, response, next) => {
    if (!isSameSecret(request.headers.authorization ?? '', `Bearer ${token}`)) {
      response
        .status(401)
        .json({ error: 'This needs the token in the data folder, as `Authorization: Bearer TOKEN`.' });
      return;
    }
    noteUse();
    next();
  };
}

const answerError: ErrorRequestHandler = (error: unknown, _request, response, _next) => {
  if (error instanceof UserError) return void response.status(400).json({ error: error.message });

  const status = asNumber(asObject(error).status) ?? 500;
  if (status >= 500) log(`The API failed: ${describeFault(error)}`);
  const message =
    status >= 500 ? 'The recorder failed; its log says where.' : 'The request is malformed or too large.';
  response.status(status).json({ error: message });
};
