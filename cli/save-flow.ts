// Saves a run as a flow, tells its user what to review, and offers to prove it.
import type { Recording } from '../flow/record/recorded-step.ts';
import { freePath, type Review, writeFlow } from '../flow/record/write.ts';
import { describeReviews, replayCaveats, replayCommand } from '../flow/report/proof.ts';
import { agreesAtTerminal } from './confirm.ts';
import type { DesktopChoice } from './desktop.ts';
import { tell } from './terminal.ts';
import { sharesFiles } from './workers.ts';

/** The options of the run that its replay keeps: what the desktop is like, and every guard. */
const keptFlags = [
  'url',
  'size',
  'port',
  'host',
  'home',
  'locale',
  'timezone',
  'secret',
  'allowHost',
  'offline',
  'hold',
  'block',
  'confirm',
  'approvalTimeout',
  'notify',
] as const satisfies (keyof DesktopChoice)[];

export function tellOfFlow(path: string, reviews: Review[]): void {
  tell(`Flow: ${path}`);
  for (const line of describeReviews(path, reviews)) tell(line);
}

/** Gives the flow's path. */
export async function saveFlowAs(wanted: string, recording: Recording): Promise<string> {
  // The name may have been taken during the run.
  const path = await freePath(wanted);
  tellOfFlow(path, (await writeFlow(path, recording)).reviews);
  return path;
}

/** Call it once the run's desktop is closed, whose apps may have locked what they stored. */
export async function offerReplay(path: string, given: DesktopChoice, signal: AbortSignal): Promise<void> {
  const kept: DesktopChoice = Object.fromEntries(
    keptFlags.flatMap((name) => (given[name] === undefined ? [] : [[name, given[name]]])),
  );
  // Only the desktop at --url has its guards and its secrets, so that one is made new.
  const flags = { ...kept, reset: Boolean(given.url) };
  tell(`It is not proven until it has been replayed on a new desktop: ${replayCommand(path, flags)}`);
  tell(replayCaveats.again);
  if (given.url) tell('--reset closes every app on that desktop, with any unsaved work, and wipes its home.');
  if (given.url || sharesFiles(given)) tell(replayCaveats.sharedFiles);
  if (await agreesAtTerminal('Replay it now?', signal)) await (await import('./test.ts')).testCommand([path], flags);
}
