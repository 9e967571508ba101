import { type Request, type Response, Router } from 'express';
import { UserError } from '../model/errors.ts';
import { FORMATS, type Format } from '../postmortem/formats.ts';
import type { Access } from './access.ts';
import type { ApiContext } from './app.ts';
import { EventStream } from './event-stream.ts';
import type { Question } from './reader.worker.ts';

const OVERVIEW_PARAMETERS = ['since', 'until', 'timezone', 'model', 'project'];
const CONTENT_TYPES: Record<Format, string> = {
  json: 'application/json',
  text: 'text/plain',
  markdown: 'text/markdown',
  html: 'text/html',
};

/** All that a viewer may ask. Nothing here writes. */
export function dashboardRoutes({ recorder, reader, noteUse }: ApiContext, access: Access): Router {
  async function answer(response: Response, question: Question): Promise<void> {
    const read = await reader.ask(question, () => !response.destroyed);
    if (read === null) return;
    const isSession = question.view === 'session';
    if ('error' in read) response.status(isSession ? 404 : 400).json(read);
    else response.type(CONTENT_TYPES[isSession ? question.format : 'json']).end(read.body);
  }

  return Router()
    .get('/now', (_request, response) =>
      answer(response, { view: 'now', problems: recorder.state().problems }),
    )
    .get('/sessions/:id', (request, response) =>
      answer(response, { view: 'session', id: request.params.id, format: formatOf(request) }),
    )
    .get('/overview', (request, response) => {
      const query = Object.fromEntries(OVERVIEW_PARAMETERS.map((name) => [name, parameter(request, name)]));
      return answer(response, { view: 'overview', query });
    })
    .get('/events', (request, response) => {
      new EventStream(recorder, response, cursorOf(request)).start(() => {
        noteUse();
        return access.roleOf(request.headers.authorization, Date.now()) !== null;
      });
    });
}

function formatOf(request: Request): Format {
  const wanted = parameter(request, 'format') ?? 'json';
  const format = FORMATS.find((name) => name === wanted);
  if (!format) throw new UserError(`format is "${wanted}". It must be one of ${FORMATS.join(', ')}.`);
  return format;
}

function cursorOf(request: Request): number | null {
  const after = request.get('last-event-id') ?? parameter(request, 'after');
  if (after === undefined) return null;
  if (!/^\d+$/.test(after)) throw new UserError(`after is "${after}". It must be the id of an event, or 0.`);
  return Number(after);
}

function parameter({ query }: Request, name: string): string | undefined {
  const value = query[name];
  if (value === undefined || typeof value === 'string') return value || undefined;
  throw new UserError(`${name} is given more than once. Give it once.`);
}
