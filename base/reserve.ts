import { once } from 'node:events';
import { createServer } from 'node:net';
import { codeOf } from './errors.ts';

/** Takes a name that the kernel frees however this process ends. Gives nothing if a process of this machine has it. */
export async function reserve(name: string): Promise<Disposable | undefined> {
  const prefix = { linux: '\0', win32: '\\\\.\\pipe\\' }[String(process.platform)];
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    if (prefix) await once(server.listen(`${prefix}deskhand-${name}`), 'listening');
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
  return { [Symbol.dispose]: () => void server.close() };
}
