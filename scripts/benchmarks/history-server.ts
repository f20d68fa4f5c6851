// A strict model server in a worker thread. It says how to reach it and, when asked, what it counted.
import { parentPort, workerData } from 'node:worker_threads';
import { type ServerName, startModelServer } from '../../test/providers/index.ts';
import { busyModel } from '../../test/providers/long-run.ts';
import type { Access, Tally } from './history.ts';

const name = workerData as ServerName;
const { model, env, options, requests, violations } = await startModelServer(name, busyModel(name), { measured: true });
parentPort?.on('message', () => {
  parentPort?.postMessage({
    requests: requests.map(({ bytes, count }) => ({ bytes, count })),
    violations,
  } satisfies Tally);
});
parentPort?.postMessage({ model, env, options } satisfies Access);
