// The simulator in a process of its own, so that its work does not hold up the client's clock.
import { readFileSync } from 'node:fs';
import { replies } from '@blackbox/simulator/reply';
import { startSimulator } from '@blackbox/simulator/server';
import type { Scenario } from '@blackbox/simulator/story';
import { machineTime } from '../lib/sampling.ts';
import { toolCall } from './items.ts';
import { SHAPE_HEADER, SHAPES, type Shape, type ShapeName, TOKENS } from './shapes.ts';

// Each delta repeats its item's id, so an id that is written as the time stamps it as it is sent.
const TIME_OF_SENDING = { toJSON: () => String(machineTime()) };

let turn = 0;

const scenario: Scenario = ({ headers }) => {
  const { events, pauseMs }: Shape = SHAPES[headers[SHAPE_HEADER] as ShapeName];
  const message = {
    type: 'message',
    id: pauseMs ? TIME_OF_SENDING : `msg_${turn}`,
    role: 'assistant',
    content: [{ type: 'output_text', text: `Step ${turn}: ${'wörd '.repeat(20)}` }],
  };
  turn += 1;
  return replies([message, toolCall(turn)], { deltas: events, deltaPauseMs: pauseMs, tokens: TOKENS });
};

// A file with a key and its certificate, for TLS.
const pem = process.argv[2] && readFileSync(process.argv[2], 'utf8');
const { origin } = await startSimulator(scenario, {
  unread: true,
  tls: pem ? { key: pem, cert: pem } : undefined,
});
process.send?.(origin);
process.on('disconnect', () => process.exit());
