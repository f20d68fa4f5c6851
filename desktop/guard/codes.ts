// Makes one-time codes. Neither a seed nor a code leaves the desktop: a caller gets a name to type the code by.
import { sleep } from '../../base/poll.ts';
import { readSeed } from '../../protocol/totp.ts';
import type { Secrets } from './secrets.ts';

/** A code must last while it is typed and sent. */
const marginMs = 5000;

type Clock = { now(): number; sleep(ms: number, signal?: AbortSignal): Promise<void> };

/** A site takes each code once, so one that was made before is waited out too. */
export async function makeCode(
  secrets: Secrets,
  seed: string,
  signal?: AbortSignal,
  clock: Clock = { now: Date.now, sleep },
): Promise<string> {
  const maker = await readSeed(seed, secrets.valueOf(seed));
  const periodMs = maker.period * 1000;
  for (;;) {
    const timestamp = clock.now();
    const [leftMs, code] = [maker.remaining({ timestamp }), maker.generate({ timestamp })];
    const name = leftMs >= Math.min(marginMs, periodMs / 2) && secrets.addCode(seed, code);
    if (name) return name;
    await clock.sleep(leftMs, signal);
  }
}
