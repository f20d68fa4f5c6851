// Shows that a process is at work in a run's folder. A reserved name tells this machine at once, and a file that keeps
// growing tells other containers and machines.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DeskhandError } from '../base/errors.ts';
import { factsOf, readInput, removeOutput, writeOutput } from '../base/files.ts';
import { poll, Queue } from '../base/poll.ts';
import { reserve } from '../base/reserve.ts';

const beatMs = 1000;
const silenceMs = 5000;

export const stillGoing = (folder: string): DeskhandError =>
  new DeskhandError('busy', `Another process is working on the run in ${folder}. Let it end, or stop it first.`);

/** The same for all processes that see each other's reserved names. */
function whereNamesHold(): string | undefined {
  try {
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/net')}`;
  } catch {
    return undefined;
  }
}

async function isBeating(file: string, name: string): Promise<boolean> {
  const read = (): Promise<string | undefined> => readInput(file).then(String, () => undefined);
  const first = await read();
  if (first === undefined || first.startsWith(`${whereNamesHold()} ${name}\n`)) return false;
  return Boolean(await poll(async () => (await read()) !== first, { timeoutMs: silenceMs }));
}

/** Fails as `busy` while another process has it. The folder must exist. */
export async function takeLease(folder: string): Promise<AsyncDisposable> {
  const path = (await factsOf(folder))?.identity ?? folder;
  // Containers that share a network can have different folders at one path, so the first line counts too.
  const [firstLine = ''] = String(await readInput(join(path, 'trace.jsonl'))).split('\n', 1);
  const began = /"at":"([^"]*)"\}\s*$/.exec(firstLine)?.[1];
  const name = `run-${createHash('sha256').update(`${path} ${began}`).digest('hex').slice(0, 32)}`;
  const file = join(path, '.running');
  const reservation = await reserve(name);
  try {
    if (!reservation || (await isBeating(file, name))) throw stillGoing(folder);
    await writeOutput(file, `${whereNamesHold() ?? 'unknown'} ${name}\n`);
  } catch (error) {
    reservation?.[Symbol.dispose]();
    throw error;
  }
  const writes = new Queue();
  const beat = (): void => void writes.add(() => writeOutput(file, '.', { append: true })).catch(() => undefined);
  const timer = setInterval(beat, beatMs).unref();
  return {
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      await writes.add(() => removeOutput(file, dirname(file))).catch(() => undefined);
      reservation[Symbol.dispose]();
    },
  };
}
