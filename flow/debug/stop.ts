// Shows a person where a flow stands, and waits for their move. It is a question like that of --assist.
import type { ErrorInfo } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { firstAnswer } from '../../protocol/consent.ts';
import type { Move, Stop } from '../../protocol/questions.ts';
import type { StepContext } from '../context.ts';
import type { Flow, Step } from '../parse.ts';
import { placeOf } from '../report/words.ts';
import type { Place } from '../source.ts';
import { describeStep } from '../steps.ts';
import { allStepsOf } from '../tree.ts';

/** `among` are the steps that the flow can be moved to. Without them it is over. */
export type Standing = Pick<Stop, 'problems' | 'notes'> & {
  place: Pick<Place, 'file' | 'line'>;
  step?: Step;
  among?: Step[];
  error?: ErrorInfo;
};

const most = { linesAround: 200, lineLength: 400, variables: 200, valueLength: 2000 };

async function stopAt(flow: Flow, standing: Standing, { desktop, variables, passes }: StepContext): Promise<Stop> {
  const { place, step, among, error, problems, notes } = standing;
  // Before a text is cut, or a piece of a secret could be left.
  const hide = (text: string): Promise<string> => desktop.query('scrub', { text });
  const { source } = allStepsOf(flow).find(({ fragment }) => fragment?.file === place.file)?.fragment ?? flow;
  const stepLines = new Set(among?.map((each) => each.place.line));
  const lines = (await hide(source.text?.trimEnd() ?? ''))
    .split(/\r?\n/)
    .map((text, at) => ({ number: at + 1, text: shorten(text, most.lineLength), isStep: stepLines.has(at + 1) }))
    .filter(({ number }) => Math.abs(number - place.line) <= most.linesAround);
  const values = [...variables].slice(0, most.variables).map(async ([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return { name, value: shorten(await hide(text.slice(0, 100_000)), most.valueLength) };
  });
  return {
    flow: flow.name,
    place: placeOf({ ...place, passes }),
    title: step && (await hide(describeStep(step))),
    error: error && (await hide(`${error.code}: ${error.message}`)),
    problems: await Promise.all(problems.slice(0, 20).map(hide)),
    notes,
    lines,
    line: place.line,
    variables: await Promise.all(values),
    isOver: !among,
  };
}

export async function askForMove(flow: Flow, standing: Standing, context: StepContext): Promise<Move> {
  const { desktop, alsoAsk } = context;
  const stop = await stopAt(flow, standing, context);
  const what = standing.error ? `has failed as ${standing.error.code}` : 'is paused';
  const question = { kind: 'help' as const, reason: `${stop.place}: the flow ${what}.`, stop, actions: [], typed: [] };
  const { signal } = desktop.waiter;
  const { decision, move } = await desktop.waiter.whenFree(() =>
    firstAnswer(desktop.computer, question, { signal, alsoAsk }),
  );
  return move ?? { to: decision === 'approved' ? 'continue' : 'stop' };
}
