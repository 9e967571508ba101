import { Router } from 'express';
import { UserError } from '../model/errors.ts';
import type { EndReport, Registration, RunNews } from '../recorder/protocol.ts';
import type { Recorder } from '../recorder/recorder.ts';

/** What a supervisor reports. Only the owner's own command gets here, so bodies are taken as typed. */
export function runRoutes({ runs }: Recorder): Router {
  return Router()
    .put('/:id', (request, response) => {
      // The answer lasts as long as the run: a line for each change in its work. Each side sees the other die by it.
      const run = runs.register(request.params.id, request.body as Registration);
      const send = (): void =>
        void (response.writableNeedDrain || response.write(`${JSON.stringify(run.record.work)}\n`));
      run.supervisorLinks += 1;
      run.on('change', send);
      response.on('drain', send).on('close', () => {
        run.supervisorLinks -= 1;
        run.off('change', send);
      });
      send();
    })
    .patch('/:id', (request, response) => {
      const run = runs.get(request.params.id);
      if (!run) throw new UserError('That run is not live.');
      runs.update(run, request.body as RunNews);
      response.json(run.record.work);
    })
    .post('/:id/end', async (request, response) => {
      response.json(await runs.end(request.params.id, request.body as EndReport));
    });
}
