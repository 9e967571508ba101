import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import type { Address } from '../home/address.ts';
import { proofOf } from '../home/token.ts';
import { UserError } from '../model/errors.ts';
import { asNumber, asObject, asText } from '../model/json.ts';
import { VERSION } from '../model/version.ts';
import { foreignReason } from '../proxy/gate.ts';
import { describeFault, log } from '../recorder/log.ts';
import type { Health } from '../recorder/protocol.ts';
import type { Recorder } from '../recorder/recorder.ts';
import { Access, type Role } from './access.ts';
import { askRoutes, hookRoutes } from './actions.ts';
import { controlRoutes } from './control.ts';
import { dashboardRoutes } from './dashboard.ts';
import { pageRoutes, protectBrowsers } from './page.ts';
import type { Reader } from './reader.ts';
import { runRoutes } from './runs.ts';

export interface ApiContext {
  recorder: Recorder;
  token: string;
  address: Address;
  reader: Reader;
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
  const access = new Access(token, address.ports.api);

  app.use(protectBrowsers, refuseForeigners);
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

  app.use(pageRoutes());
  app.post('/api/sign-in', express.json({ limit: '1kb' }), signIn(access));
  app.get('/api/challenge', (_request, response) => response.json({ challenge: access.challenge }));

  app.use(requireRole('viewer', access, context));
  app.use('/api', dashboardRoutes(context, access));
  app.use('/api/actions', askRoutes(recorder, access));

  app.use(requireRole('owner', access, context));
  app.use('/api/runs', hookRoutes(recorder));
  app.use(express.json({ limit: '1mb' }));
  app.post('/api/sign-in-codes', (_request, response) => response.json(access.newCode(Date.now())));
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

function signIn(access: Access): RequestHandler {
  return (request, response) => {
    const granted = access.signIn(asText(asObject(request.body).code) ?? '', Date.now());
    if (granted) response.json(granted);
    else
      response.status(401).json({ error: 'That code is spent or too old. `blackbox open` makes another.' });
  };
}

function requireRole(least: Role, access: Access, { noteUse }: ApiContext): RequestHandler {
  return (request, response, next) => {
    const role = access.roleOf(request.headers.authorization, Date.now());
    if (role === null) {
      const error = 'This needs the token in the data folder, as `Authorization: Bearer TOKEN`.';
      response.status(401).json({ error });
    } else if (role === 'viewer' && least === 'owner') {
      response.status(403).json({ error: "A viewer's token opens only the routes that the dashboard uses." });
    } else {
      noteUse();
      next();
    }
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
