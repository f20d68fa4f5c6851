import type { ScriptedReply, Seen } from '../providers/index.ts';
import { call, replies } from './calls.ts';

/** A judge's verdict on these frames. Its reason has markup, a line break and a terminal's escape. */
export const rules =
  (verdict: string, ...frames: string[]) =>
  ({ context }: Seen): ScriptedReply =>
    replies(
      call('give_verdict', {
        code: /The code of this case is (\w+)/.exec(context)?.[1],
        verdict,
        reasons: ['<i>Four</i> \u001b[2J\nbars.'],
        frames: frames.map((frame) => ({ frame, shows: 'The chart' })),
      }),
    );
