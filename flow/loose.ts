// Steps that come without a flow file, as from a shell or an MCP client. They are parsed, checked and run as a flow's are.
import { letGo } from '../library/entries.ts';
import type { Desktop } from '../library/desktop.ts';
import { briefRestMs } from '../protocol/computer.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import type { StepContext } from './context.ts';
import { checkFlow } from './load.ts';
import { type Flow, flowOf } from './parse.ts';
import type { FlowResult } from './results.ts';
import { type FlowOptions, FlowRun } from './run.ts';
import { InvalidFlow, parseSource, type Path, type Place, problemAt } from './source.ts';
import type { Variables } from './variables.ts';

/** Each text is one step or a list of steps, in YAML or JSON. Messages call it `name`, with its number if there are several. */
export function parseSteps(texts: string[], name: string): Flow {
  const items = texts.flatMap((text, index) => {
    const source = parseSource(text, texts.length > 1 ? `${name} ${index + 1}` : name);
    const { data } = source;
    const all = Array.isArray(data)
      ? data.map((step: unknown, at) => ({ step, source, path: [at] }))
      : [{ step: data, source, path: [] }];
    if (all.length > 0 && data) return all;
    throw new InvalidFlow([problemAt(source.placeOf([]), 'This is empty. Give a step, such as click: Save.')]);
  });
  const placeOf = (path: Path): Place => {
    const item = items[Number(path[1])];
    return { file: name, line: 1, ...item?.source.placeOf([...item.path, ...path.slice(2)]), path };
  };
  return flowOf({ file: name, data: { steps: items.map(({ step }) => step) }, placeOf });
}

export type LooseOptions = {
  vars?: Record<string, string>;
  /** Those that the desktop has. Any of them can be typed. */
  secrets?: string[];
  env?: NodeJS.ProcessEnv;
};

/** Throws `InvalidFlow`. Paths lead from the working folder. */
export function checkSteps(flow: Flow, { vars = {}, secrets = [], env }: LooseOptions = {}): Promise<Flow> {
  return checkFlow({ ...flow, secrets: [...secrets] }, { given: Object.keys(vars), knownSecrets: secrets, env });
}

export async function loadSteps(texts: string[], options: LooseOptions & { name: string }): Promise<Flow> {
  return checkSteps(parseSteps(texts, options.name), options);
}

/** `values` are those that the steps have set, and `kept` the files that they have written. */
export type LooseResult = Pick<FlowResult, 'steps' | 'failures' | 'kept'> & { values: Variables };

/** A line for each value. It is JSON, so that no text from the screen can pass for another line. */
export const valuesRead = ({ values }: LooseResult): string[] =>
  Array.from(values, ([name, value]) => `${name} = ${JSON.stringify(value)}`);

/** Runs them on the desktop as it is, and writes no report. It never rejects: a failure is part of the result. */
export async function runLoose(
  flow: Flow,
  desktop: Desktop,
  { beforeStep, ...options }: Omit<FlowOptions, 'out' | 'id'> & Pick<StepContext, 'beforeStep'>,
): Promise<LooseResult> {
  const values: Variables = new Map();
  const onValue = values.set.bind(values);
  const run = new FlowRun(flow, desktop, { ...options, out: runsFolder, id: newRunId(), noPictures: true });
  const { waiter } = run.context.desktop;
  if (await run.prepare()) {
    run.evidence.begin(flow.steps);
    // Keys may come in a later call, and must still reach a field that was filled. A model's steps see to that themselves.
    if ((await run.run(flow.steps, { beforeStep, onValue })) && !waiter.isForModel)
      await run.attempt(['steps'], async () => {
        await waiter.whenFree(() => letGo(waiter));
        // No later call would tell of a crash that the last input brings about.
        if (!run.evidence.isLastInputProven)
          await waiter.queryWhenFree('rest', { quietMs: briefRestMs, limitMs: 2 * briefRestMs });
        await waiter.checkApps();
      });
  }
  return { ...run.result, values, kept: [...(run.context.tables?.paths ?? [])] };
}
