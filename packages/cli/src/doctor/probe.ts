import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { asObject, type JsonObject, parseJson } from '@blackbox/core/model/json';
import type { Upstream } from '@blackbox/core/model/route';
import { outboundFor } from '@blackbox/core/proxy/outbound';

export interface Answer {
  status: number;
  /** Empty where the body is not a JSON object. */
  body: JsonObject;
}

const TIMEOUT_MS = 8000;

/** A GET by the recorder's own way out. It carries no credential and no prompt, so it can spend nothing. */
export function probe(address: string, upstream: Upstream): Promise<Answer> {
  const url = new URL(address);
  const agent = outboundFor({ runId: null, url, upstream });
  const headers = { accept: 'application/json', 'user-agent': 'codex-blackbox-doctor', connection: 'close' };

  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? https : http).get(url, { agent, headers });
    const giveUp = (error: Error): void => {
      reject(error);
      request.destroy();
    };
    const read = async (response: IncomingMessage): Promise<Answer> => ({
      status: response.statusCode ?? 0,
      body: asObject(parseJson(await text(response))),
    });

    setTimeout(giveUp, TIMEOUT_MS, new Error(`No answer in ${TIMEOUT_MS / 1000} s`)).unref();
    // For a run, the agent would keep trying.
    request.on('unreachable', giveUp).on('error', giveUp);
    request.on('response', (response) => read(response).then(resolve, giveUp));
  });
}
