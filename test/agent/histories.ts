import sharp from 'sharp';
import { expect, onTestFinished } from 'vitest';
import type { HistorySize } from '../../agent/provider.ts';
import type { Picture } from '../../protocol/computer.ts';
import { type ScriptedReply, type Seen, type ServerName, startModelServer } from '../providers/index.ts';
import { busyModel, startLongRun } from '../providers/long-run.ts';

// A plain picture has a real screenshot's tokens in very few bytes.
async function plain(background: string): Promise<Picture> {
  const size = { width: 1280, height: 800 };
  const image = sharp({ create: { ...size, channels: 3, background } });
  return { ...size, png: await image.png({ palette: true, effort: 1 }).toBuffer() };
}

export const pictures: [Picture, Picture] = [await plain('red'), await plain('blue')];
export const note = 'Use account 4711,\nand not "0815".';

type Twist = {
  /** Replaces the busy model's reply. */
  reply?: (seen: Seen) => ScriptedReply | false | undefined;
  budget?: Partial<HistorySize>;
  store?: boolean;
  contextTokens?: number;
};

export async function start(name: ServerName, { reply, contextTokens, ...settings }: Twist = {}) {
  const usual = busyModel(name);
  const server = await startModelServer(name, (seen) => reply?.(seen) || usual(seen), {
    measured: true,
    contextTokens,
  });
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const run = await startLongRun(server, { pictures, ...settings });
  return { ...run, server, context: () => server.requests.at(-1)?.seen?.context };
}
