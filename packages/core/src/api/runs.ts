import { Router } from 'express';
import type { EndReport, Registration } from '../recorder/protocol.ts';
import type { Recorder } from '../recorder/recorder.ts';

/** What a supervisor reports. Only the owner's own command gets here, so bodies are taken as typed. */
export function runRoutes({ runs }: Recorder): Router {
  return Router()
    .put('/:id', (request, response) => {
      response.json(runs.register(request.params.id, request.body as Registration).record.work);
    })
    .post('/:id/end', async (request, response) => {
      response.json(await runs.end(request.params.id, request.body as EndReport));
    });
}
