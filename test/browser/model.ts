// A run on the browser route whose model is the test: it sends one turn at a time, and gets what the model would see.
import { expect, onTestFinished } from 'vitest';
import { chooseModel } from '../../agent/models.ts';
import { Run, type RunOptions } from '../../agent/run.ts';
import type { Computer } from '../../protocol/computer.ts';
import {
  type ScriptedCall,
  type ScriptedReply,
  type Seen,
  type ServerName,
  startModelServer,
} from '../providers/index.ts';
import { tempFolder } from '../support/files.ts';

export const onRef = (ref: string) => ({ target: { type: 'ref', ref } });
export const atPoint = (x: number, y: number) => ({ target: { type: 'coordinate', x, y } });

/** The ref on the first line that has all of these words. */
export function refIn(tree: string, ...words: string[]): string {
  const line = tree.split('\n').find((each) => words.every((word) => each.includes(word)) && each.includes('[ref_'));
  const ref = line?.match(/\[(ref_\d+)]/)?.[1];
  if (!ref) throw new Error(`No ref for ${words.join(' and ')} in:\n${tree}`);
  return ref;
}

export async function playModel(
  computer: Computer,
  vendor: ServerName = 'anthropic',
  options: Partial<RunOptions> = {},
) {
  let [asked, reply] = [Promise.withResolvers<Seen>(), Promise.withResolvers<ScriptedReply>()];
  const server = await startModelServer(vendor, (seen) => {
    asked.resolve(seen);
    return reply.promise;
  });
  const [out, stop] = [tempFolder(), new AbortController()];
  const choice = chooseModel(server.model, server.env, server.options);
  const settings = { task: 'Do the task.', route: 'browser', out, signal: stop.signal, ...choice, ...options } as const;
  const ended = new Run(computer, settings).run();
  onTestFinished(async () => {
    stop.abort();
    await ended;
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const next = () =>
    Promise.race([asked.promise, ended.then((result) => Promise.reject(new Error(JSON.stringify(result))))]);
  const first = await next();

  /** A member of the browser toolset, or the function that stands for it. */
  const browser = (name: string, input: Record<string, unknown> = {}): ScriptedCall =>
    vendor === 'anthropic'
      ? { type: 'raw', toolset: 'browser', name, input }
      : { type: 'function', name: `browser_${name}`, input };

  function turn(...calls: ScriptedCall[]): Promise<Seen> {
    const given = reply;
    [asked, reply] = [Promise.withResolvers(), Promise.withResolvers()];
    given.resolve({ calls });
    return next();
  }

  async function expecting(status: string, name: string, input?: Record<string, unknown>): Promise<string> {
    const [result] = (await turn(browser(name, input))).results;
    expect(result?.status, `${name}: ${result?.text}`).toBe(status);
    return result?.text ?? '';
  }

  return {
    out,
    server,
    first,
    ended,
    browser,
    turn,
    /** One call that must work, and what it said. */
    does: expecting.bind(undefined, 'ok'),
    fails: expecting.bind(undefined, 'failed'),
    finish(text = 'Done.') {
      reply.resolve({ text });
      return ended;
    },
  };
}
