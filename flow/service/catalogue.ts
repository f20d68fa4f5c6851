// The flows of a folder as a service offers them, and which of them can work in the same open app.
import { basename, dirname, join } from 'node:path';
import type { z } from 'zod';
import { usageError } from '../../base/errors.ts';
import { factsOf } from '../../base/files.ts';
import { quote } from '../../base/text.ts';
import { digest } from '../data/rows.ts';
import { findFlows } from '../discover.ts';
import { assertNoDoubtfulStep } from '../doubtful.ts';
import { loadFlow, type LoadOptions, unusedVars } from '../load.ts';
import type { Flow } from '../parse.ts';
import type { RowVariables } from '../scope.ts';
import { InvalidFlow, problemsOf } from '../source.ts';
import { stepsIn } from '../tree.ts';
import { type ServedFlow, type Values, varsSchemaOf } from './call.ts';

/** Flows whose `before` and `files` are the same. `flow` is the first, with what all of them need and keep. */
export type SetUp = { flow: Flow; members: Flow[] };

export type Offer = { served: ServedFlow; flow: Flow; schema: z.ZodType<Values>; setUp: SetUp };

/** `records` is the folder in which calls are kept. A flow is never looked for in one whose name starts with _. */
export type Catalogue = { offers: Map<string, Offer>; records: string };

const maxFlows = 500;

function digestOfSetUp(flow: Flow): string {
  const { before } = flow.source.data as { before?: unknown };
  const fragments = stepsIn(flow.before).flatMap(({ fragment }) => (fragment ? [fragment.source.data] : []));
  const steps = JSON.stringify([before, fragments]);
  const defaults = Object.keys(flow.vars).filter((name) => steps.includes(`{${name}}`) || steps.includes(`$${name}`));
  return digest([
    dirname(flow.file),
    steps,
    defaults.sort().map((name) => [name, flow.vars[name]]),
    flow.files.map(({ from, to }) => [from, to]),
  ]);
}

function setUpOf(first: Flow, members: Flow[]): SetUp {
  const all = (pick: (flow: Flow) => string[]): string[] => [...new Set(members.flatMap(pick))];
  const needs = Object.fromEntries(members.flatMap((each) => Object.entries(each.needs)));
  return { members, flow: { ...first, needs, secrets: all((each) => each.secrets), keep: all((each) => each.keep) } };
}

async function load(file: string, options: LoadOptions): Promise<Pick<Offer, 'served' | 'flow'>> {
  const rowVariables: RowVariables = new Map();
  const flow = await loadFlow(file, { ...options, rowVariables });
  assertNoDoubtfulStep(flow);
  // As with a data file, a default will not do: in a recorded flow it is the value of the first row.
  const vars = [...rowVariables].flatMap(([name, { required }]) => (required ? name : []));
  const name = basename(file)
    .replace(/\.ya?ml$/i, '')
    .normalize('NFC');
  return { flow, served: { name, title: flow.name, vars, outputs: flow.outputs } };
}

/** Throws `InvalidFlow`, with the problems of every flow. */
export async function loadCatalogue(folder: string, options: LoadOptions): Promise<Catalogue> {
  const files = await findFlows([folder]);
  if (!(await factsOf(folder))?.isFolder)
    throw usageError(`--flows takes a folder, and ${folder} is a file. Name the folder that holds it.`);
  if (files.length > maxFlows) throw usageError(`${folder} has more than ${maxFlows} flows. Serve fewer at once.`);
  const loaded = new Map<string, Pick<Offer, 'served' | 'flow'>>();
  const problems: string[] = [];
  for (const file of files) {
    const each = await load(file, options).catch((error: unknown) => void problems.push(...problemsOf(error)));
    if (!each) continue;
    const { name } = each.served;
    const other = loaded.get(name)?.flow.file;
    if (other) problems.push(`${other} and ${file} would both be called ${quote(name)}. Rename one of the files.`);
    loaded.set(name, each);
  }
  const flows = Array.from(loaded.values(), ({ flow }) => flow);
  if (problems.length === 0) problems.push(...unusedVars(flows, options.given));
  if (problems.length > 0) throw new InvalidFlow(problems);
  const setUps = new Map<string, SetUp>();
  const offers = new Map<string, Offer>();
  const groups = Map.groupBy(flows, digestOfSetUp);
  for (const [name, { flow, served }] of loaded) {
    const id = digestOfSetUp(flow);
    const setUp = setUps.get(id) ?? setUpOf(flow, groups.get(id) ?? []);
    setUps.set(id, setUp);
    offers.set(name, { flow, served, setUp, schema: varsSchemaOf(served) });
  }
  return { offers, records: join(folder, '_calls') };
}
