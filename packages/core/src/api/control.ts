import { finished } from 'node:stream';
import { Router } from 'express';
import { UserError } from '../model/errors.ts';
import type { Route } from '../model/route.ts';
import type { RecorderChange, RecorderState, StopAnswer } from '../recorder/protocol.ts';
import { Catalogue } from '../turns/catalogue.ts';
import type { ApiContext } from './app.ts';

/** The recorder itself: its state, what `up` changes, and its end. */
export function controlRoutes({ recorder, address, saveAddress, close }: ApiContext): Router {
  const state = (): RecorderState => ({ ...recorder.state(), resident: address.resident });
  let opened: RecorderChange['open'];

  return Router()
    .get('/', (_request, response) => response.json(state()))
    .patch('/', (request, response) => {
      const { resident, open }: RecorderChange = request.body ?? {};
      if (open) {
        refuseLoop(open.route, address.ports.proxy);
        recorder.routes.open = open.route;
        recorder.witness.catalogue = new Catalogue(open.windows);
        opened = open;
      }
      if (resident && !address.resident) {
        address.resident = true;
        saveAddress();
      }
      response.json(state());
    })
    .delete('/', async (request, response) => {
      const { force, pid = process.pid } = request.query;
      // Of two commands that replace a recorder at once, the later must not stop the new one.
      const isMeant = Number(pid) === process.pid;
      if (!isMeant || (recorder.isBusy && force !== 'true')) {
        return void response.json({ stopped: false, ...state() } satisfies StopAnswer);
      }

      await recorder.runs.interruptAll();
      await close('asked to');
      response.json({ stopped: true, open: opened, ...state() } satisfies StopAnswer);
      finished(response, () => process.exit(0));
    });
}

function refuseLoop({ upstream, chatgptUpstream }: Route, proxyPort: number): void {
  for (const { baseUrl } of chatgptUpstream ? [upstream, chatgptUpstream] : [upstream]) {
    const { hostname, port, host } = new URL(baseUrl);
    if (Number(port) === proxyPort && /^(127\.0\.0\.1|localhost|0\.0\.0\.0)$/.test(hostname)) {
      throw new UserError(`The upstream ${host} is Blackbox's own proxy. Name the model server instead.`);
    }
  }
}
