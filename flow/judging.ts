// `expect: { judge }`: a model says whether a claim is true of the screen. It is asked once, and its pass is no evidence.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Frame } from '../agent/judge/dossier.ts';
import { chooseModel } from '../agent/models.ts';
import { DeskhandError } from '../base/errors.ts';
import { briefRestMs } from '../protocol/computer.ts';
import { passwordsOf } from '../protocol/passwords.ts';
import { withTextsHidden } from '../trace/file.ts';
import { objectionOf, withScreenshotsAt } from '../trace/judgement.ts';
import type { Performing } from './context.ts';
import { answerMs } from './readings.ts';
import { stepAdvice } from './values.ts';

const codes = {
  fail: 'judge_failed',
  cannot_tell: 'judge_unsure',
  limit: 'limit',
  error: 'provider_error',
  cancelled: 'cancelled',
};

export async function judgeScreen(claim: string, performing: Performing): Promise<void> {
  const { desktop, agent: settings, limits, folder, notes, options } = performing;
  const { waiter } = desktop;
  if (!settings)
    throw new DeskhandError('forbidden', "A judge would use a provider's key, which only deskhand test may do.");
  if (claim.trim() === '')
    throw new DeskhandError('expect_failed', 'judge is empty once its variables are replaced, so it asserts nothing.');
  const { judge } = await import('../agent/judge/judge.ts');
  do await desktop.query('rest', { quietMs: briefRestMs, limitMs: answerMs });
  while (await waiter.handle());
  await waiter.checkApps();
  const png = await desktop.screenshot();
  const hide = (text: string): string => passwordsOf(desktop.computer).hide(text);
  const task = hide(await desktop.query('scrub', { text: claim }));
  const frame: Frame = { id: 'F1', screenshot: `judged-${randomBytes(4).toString('hex')}.png`, read: async () => png };
  const judged = await judge(
    { kind: 'claim', record: { task, frames: [frame], entries: [] } },
    {
      ...chooseModel(settings.model, process.env, settings),
      ...limits,
      timeoutMs: options.timeout || undefined,
      advice: stepAdvice,
      store: settings.store,
      out: folder,
      signal: waiter.signal,
      onProgress: (message) => performing.onProgress?.(message),
    },
  );
  notes.judged = withScreenshotsAt(withTextsHidden(judged, hide), (path) => join(folder, path));
  const { verdict, stopped, reasons } = notes.judged;
  if (verdict === 'pass') return;
  const why = stopped ? '' : ` ${reasons.join(' ').replaceAll(/\s+/g, ' ')}`;
  throw new DeskhandError(codes[stopped ?? verdict], objectionOf(notes.judged) + why);
}
