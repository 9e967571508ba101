import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { WorkerThread } from './worker-thread.ts';

const ECHO = `
  const { parentPort } = require('node:worker_threads');
  parentPort.on('message', (word) => {
    if (word === 'fail') throw new Error('It failed.');
    if (word !== 'hang') parentPort.postMessage(word);
  });`;

function startEcho(limits = {}) {
  const workers: Worker[] = [];
  const thread = new WorkerThread<string, string>(() => {
    workers.push(new Worker(ECHO, { eval: true }));
    return workers.at(-1);
  }, limits);
  onTestFinished(() => thread.stop());
  return { thread, workers };
}

test('questions asked at once get their own answers, from one worker', async () => {
  const { thread, workers } = startEcho();

  expect(await Promise.all([thread.ask('one'), thread.ask('two')])).toEqual(['one', 'two']);
  expect(workers).toHaveLength(1);
});

test('a fault reaches the asker, and the next question gets a new worker', async () => {
  const { thread } = startEcho();

  await expect(thread.ask('fail')).rejects.toThrow('It failed.');
  expect(await thread.ask('again')).toBe('again');
});

test('a worker that does not answer is stopped', async () => {
  await expect(startEcho({ patienceMs: 10 }).thread.ask('hang')).rejects.toThrow('stopped');
});

test('an idle worker ends, and another takes the next question', async () => {
  const { thread, workers } = startEcho({ idleMs: 10 });
  await thread.ask('one');

  await once(workers[0], 'exit');

  expect(await thread.ask('two')).toBe('two');
});
