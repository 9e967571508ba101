import { finished } from 'node:stream';
import { Router } from 'express';
import type { RecorderChange, RecorderState, StopAnswer } from '../recorder/protocol.ts';
import type { ApiContext } from './app.ts';

/** The recorder itself: its state, what `up` changes, and its end. */
export function controlRoutes({ recorder, address, saveAddress, close }: ApiContext): Router {
  const state = (): RecorderState => ({ ...recorder.state(), resident: address.resident });

  return Router()
    .get('/', (_request, response) => response.json(state()))
    .patch('/', (request, response) => {
      const { resident, open }: RecorderChange = request.body ?? {};
      if (open) recorder.open(open, address.ports.proxy);
      if (resident && !address.resident) {
        address.resident = true;
        saveAddress();
      }
      response.json(state());
    })
    .delete('/', async (request, response) => {
      const { force, final, pid = process.pid } = request.query;
      // Of two commands that replace a recorder at once, the later must not stop the new one.
      const isMeant = Number(pid) === process.pid;
      if (!isMeant || (recorder.isBusy && force !== 'true')) {
        return void response.json({ stopped: false, ...state() } satisfies StopAnswer);
      }

      // Before the port closes, or `up --foreground` would take this end for a crash.
      if (final === 'true' && address.resident) {
        address.resident = false;
        saveAddress();
      }
      await recorder.runs.interruptAll();
      await close('asked to');
      response.json({ stopped: true, open: recorder.opening, ...state() } satisfies StopAnswer);
      finished(response, () => process.exit(0));
    });
}
