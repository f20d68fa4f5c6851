// What a judge made of a record, as results hold it, and in words. It is a model's opinion, and never a check.
import { z } from 'zod';

export const verdicts = ['pass', 'fail', 'cannot_tell'] as const;

const tokens = z.number();

export const judgementSchema = z.object({
  verdict: z.enum(verdicts),
  reasons: z.array(z.string()),
  /** Those that it rests on. `screenshot` is a path within the folder of the file that holds this. */
  frames: z.array(
    z.object({
      frame: z.string(),
      screenshot: z.string().refine((path) => !/^[/\\]|\p{Cc}|(^|[/\\])\.\.([/\\]|$)/u.test(path)),
      shows: z.string(),
    }),
  ),
  /** It was stopped before it had a verdict, and so cannot tell. */
  stopped: z.enum(['limit', 'error', 'cancelled']).optional(),
  model: z.string(),
  turns: z.int(),
  usage: z.object({ inputTokens: tokens, cacheReadTokens: tokens, cacheWriteTokens: tokens, outputTokens: tokens }),
  costUsd: z.number().nullable(),
});

export type Judgement = z.infer<typeof judgementSchema>;

export const verdictWords = ({ verdict, stopped }: Judgement): string =>
  stopped ? 'no verdict' : verdict.replace('_', ' ');

export const judgeSpending = ({ model, turns, costUsd }: Judgement): string =>
  `${model}, ${turns} ${turns === 1 ? 'turn' : 'turns'}, ${costUsd === null ? 'price unknown' : `$${costUsd.toFixed(4)}`}`;

/** Each of the judge's texts stays on one indented line, so that none can pass for a line of ours. */
export function describeJudgement(judged: Judgement): string[] {
  const details = [
    ...judged.reasons.map((reason) => `- ${reason}`),
    ...judged.frames.map(({ frame, screenshot, shows }) => `${frame} (${screenshot}): ${shows}`),
  ];
  const oneLine = (text: string): string => text.replaceAll(/\s+/g, ' ');
  return [
    oneLine(`Judge: ${verdictWords(judged)} (${judgeSpending(judged)})`),
    ...details.map((line) => `  ${oneLine(line)}`),
  ];
}

/** Why a judgement is no pass, in one sentence. */
export function objectionOf({ verdict, stopped, reasons }: Judgement): string {
  if (stopped) return `The judge gave no verdict. ${reasons.join(' ')}`;
  return verdict === 'fail' ? "The judge's verdict is fail." : 'The judge cannot tell, which does not count as a pass.';
}

export const withScreenshotsAt = (judged: Judgement, move: (path: string) => string): Judgement => ({
  ...judged,
  frames: judged.frames.map((frame) => ({ ...frame, screenshot: move(frame.screenshot) })),
});
