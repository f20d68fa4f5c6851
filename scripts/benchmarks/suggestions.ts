// How often the first suggestion in an error is what was meant. A suggested target is pasted back, and must find just that.
import { LocalComputer } from '../../desktop/local.ts';
import { locate } from '../../flow/context.ts';
import { loadSteps, parseSteps, runLoose } from '../../flow/loose.ts';
import { Desktop } from '../../library/desktop.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import { figure, type Row } from './figures.ts';
import { slipScenes } from './slips.ts';

const slipWaitMs = 700;

async function failureOf(steps: string, desktop: Desktop): Promise<string | undefined> {
  const flow = await loadSteps([steps], { name: 'slip' });
  return (await runLoose(flow, desktop, { signal: desktop.waiter.signal })).failures[0]?.message;
}

async function foundBy(offered: string, desktop: Desktop): Promise<string> {
  if (!offered.startsWith('{')) return offered;
  const target = parseSteps([`hover: ${offered}`], 'offer').steps[0]?.args as WrittenTarget;
  const { count, matches } = await (await locate(desktop, target, 'offer')).look();
  return count === 1 ? (matches[0]?.title ?? '') : '';
}

export async function* suggestions(scenes = slipScenes): AsyncGenerator<Row> {
  await using desktop = await Desktop.on(await LocalComputer.launch({ ownFiles: true }), { timeout: 30_000 });
  const outcomes: { isMeant: boolean; isOffered: boolean; isRight: boolean }[] = [];
  for (const { isFresh, setUp, slips } of scenes) {
    if (isFresh) await desktop.reset();
    const broken = await failureOf(setUp, desktop);
    if (broken) throw new Error(broken);
    for (const [step, meant] of slips) {
      const message = await failureOf(step, desktop.with({ timeout: slipWaitMs }));
      if (message === undefined) throw new Error(`${step} has passed, so it is no slip.`);
      const offered = /(?:Did you mean|To pick one of them, write): (.*)/.exec(message)?.[1];
      const isRight = offered ? meant !== null && (await foundBy(offered, desktop)).includes(meant) : meant === null;
      outcomes.push({ isMeant: meant !== null, isOffered: offered !== undefined, isRight });
      console.error(`${isRight ? 'right' : 'WRONG'}  ${step}  ->  ${offered ?? message.replaceAll(/\s+/g, ' ')}`);
      while ((await desktop.query('peek', { refs: [] })).popups > 0) await desktop.keyboard.press('Escape');
    }
  }
  const [meant, absent] = [outcomes.filter(({ isMeant }) => isMeant), outcomes.filter(({ isMeant }) => !isMeant)];
  const right = (some: typeof outcomes): number => some.filter(({ isRight }) => isRight).length;
  yield figure(`First suggestion right, of ${meant.length} slips`, right(meant), 'slips');
  yield figure(
    'First suggestion wrong',
    meant.filter(({ isOffered, isRight }) => isOffered && !isRight).length,
    'slips',
  );
  yield figure(`None offered, of ${absent.length} things that are not there`, right(absent), 'slips');
}
