import express, { type Request, type RequestHandler, type Response, Router } from 'express';
import { type HookAnswer, PROBE, WAIT_HEADER } from '../guard/actions/hook-protocol.ts';
import { UserError } from '../model/errors.ts';
import { asObject, asText } from '../model/json.ts';
import type { Recorder } from '../recorder/recorder.ts';
import type { Access } from './access.ts';
import type { WaitingView } from './views.ts';

/** The one exception to a viewer's reading: it may answer an action that already waits, by its id. */
export function askRoutes({ actions: { waitingRoom } }: Recorder, access: Access): Router {
  const answer =
    (outcome: 'approved' | 'rejected'): RequestHandler<{ id: string }> =>
    (request, response) => {
      const isOwner = access.roleOf(request.headers.authorization, Date.now()) === 'owner';
      const action = waitingRoom.answer(request.params.id, outcome, isOwner ? 'command' : 'dashboard');
      response.json({ schema: 1, outcome, action });
    };

  return Router()
    .get('/', (_request, response) => {
      response.json({ schema: 1, waiting: waitingRoom.actions } satisfies WaitingView);
    })
    .post('/:id/approve', answer('approved'))
    .post('/:id/reject', answer('rejected'));
}

/** Codex's hook asks here. A patch can be far larger than any other body. */
export function hookRoutes(recorder: Recorder): Router {
  return Router().post('/:id/actions', express.json({ limit: '32mb' }), async (request, response) => {
    const { id } = request.params;
    if (id === PROBE.runId) response.json({ runs: false, reason: PROBE.reason } satisfies HookAnswer);
    // After a restart, the run's supervisor is about to register it again.
    else if (!recorder.actions.guards(id))
      response.status(503).json({ error: 'That run has no rules here.' });
    else response.end(JSON.stringify(await decide(recorder, id, request, response)));
  });
}

function decide(
  recorder: Recorder,
  runId: string,
  request: Request,
  response: Response,
): Promise<HookAnswer> {
  const { session_id, tool_name, tool_input, cwd } = asObject(request.body);
  const [tool, folder] = [asText(tool_name), asText(cwd)];
  if (tool === null || folder === null) throw new UserError('An action needs a tool_name and a cwd.');

  const gone = new AbortController();
  response.on('close', () => gone.abort());
  return recorder.actions
    .decide({
      runId,
      sessionId: asText(session_id),
      action: { tool, input: tool_input, folder },
      abandoned: gone.signal,
      onWait: (milliseconds) => response.setHeader(WAIT_HEADER, milliseconds).flushHeaders(),
    })
    .catch((error): HookAnswer => {
      recorder.onFault(error);
      return { runs: false, reason: 'Its decision could not be written to the audit log.' };
    });
}
