// What a judge is given of a run: its task, its frames, and a line for each thing that happened.
import { join, sep } from 'node:path';
import { usageError } from '../../base/errors.ts';
import { factsOf, readInput } from '../../base/files.ts';
import { loadSharp } from '../../base/sharp.ts';
import { shorten } from '../../base/text.ts';
import { TraceReader } from '../../trace/reader.ts';
import { type LineOf, lineSchema, type TraceLine } from '../../trace/report/lines.ts';
import { describeSeam } from '../../trace/seam.ts';

/** `screenshot` is where a judgement that cites it has the picture. */
export type Frame = { id: string; screenshot: string; read(): Promise<Buffer> };
export type Entry = Record<string, unknown>;

export type Dossier = {
  task: string;
  /** In order. The last is how things stood at the end. */
  frames: Frame[];
  entries: Entry[];
};

export type RunDossier = Dossier & {
  /** How it ended before any judge had a say. Missing while it has no end. */
  status?: string;
  /** It has checks, and has not passed them. */
  missesChecks: boolean;
  /** It was done, but its own judge gave no pass. */
  isRejected: boolean;
};

const maxFrameBytes = 50 * 2 ** 20;
const lengths = { words: 600, output: 1500, answer: 8000 };

/** A record may come from anyone, so a link in it leads to no other picture of the user's. */
async function readFrame(folder: string, path: string): Promise<Buffer> {
  const [home, facts] = await Promise.all([factsOf(folder), factsOf(join(folder, path))]);
  if (!home || !facts?.identity.startsWith(join(home.identity, sep))) throw new Error(`${path} is not in the record`);
  const png = await readInput(join(folder, path), { maxBytes: maxFrameBytes });
  const image = (await loadSharp())(png);
  if ((await image.metadata()).format !== 'png') throw new Error(`${path} is not a PNG`);
  await image.raw().toBuffer();
  return png;
}

/** Notices are left out, and with them whatever an earlier judge has said. */
function entryOf(line: TraceLine, summaries: Map<number, string>): Entry | undefined {
  const cut = (text: string | undefined, length = lengths.words): string | undefined =>
    text ? shorten(text, length) : undefined;
  switch (line.type) {
    case 'run.resumed':
      return { runWasResumed: cut(describeSeam(line).join(' ')) };
    case 'screen':
      return { screen: 'looked at' };
    case 'turn':
      return line.text ? { agentSaid: cut(line.text) } : undefined;
    case 'action.ended':
      return { action: cut(summaries.get(line.id)), status: cut(line.status), error: cut(line.error?.message) };
    case 'tool.started':
      return { agentCalled: cut(line.summary) };
    case 'tool.ended':
      return { call: cut(line.status), output: cut(line.output, lengths.output) };
    case 'approval.asked':
      return { personWasAsked: cut(line.reason) };
    case 'approval':
      return { personAnswered: cut(line.decision), note: cut(line.note) };
    case 'message':
      return { personSaid: cut(line.text, lengths.output) };
    case 'control':
      return line.holder === 'human' ? { takeover: 'not recorded' } : { takeover: 'ended', note: cut(line.note) };
    case 'refusal':
      return { guardRefused: cut(line.message) };
    case 'request':
      return { request: cut(`${line.method} ${line.url}`), outcome: cut(line.outcome) };
    case 'checks':
      return { failedChecks: line.checks.flatMap(({ name, passed }) => (passed ? [] : [cut(name)])).slice(0, 10) };
    default:
      return undefined;
  }
}

export const answerEntry = (answer: string): Entry => ({ agentsFinalAnswer: shorten(answer, lengths.answer) });

/** The frames of a record are F1, F2 and so on, and those of a reference R1, R2. It only reads. */
export async function readDossier(folder: string, role: 'record' | 'reference' = 'record'): Promise<RunDossier> {
  if (!(await factsOf(join(folder, 'trace.jsonl'))))
    throw usageError(`${folder} holds no trace.jsonl: name one run's folder, such as one in deskhand-runs/.`);
  const [frames, entries, summaries] = [[] as Frame[], [] as Entry[], new Map<number, string>()];
  let start: LineOf<'run.started'> | undefined;
  let result: LineOf<'run.ended'>['result'] | undefined;
  let [latest, hasChecks, hasPassed] = ['', false, false];
  const noteCutOff = (): void => {
    for (const summary of summaries.values())
      entries.push({ action: shorten(summary, lengths.words), status: 'cut off' });
    summaries.clear();
  };
  for await (const event of new TraceReader(folder).events()) {
    const line = lineSchema.safeParse(event).data;
    if (!line) continue;
    if (line.type === 'run.started') start ??= line;
    if (line.type === 'run.ended') result = line.result;
    if (line.type === 'run.resumed') [result, hasPassed] = [undefined, false];
    if (line.type === 'run.resumed') noteCutOff();
    if (line.type === 'action.started') summaries.set(line.id, line.summary);
    if (line.type === 'checks') hasPassed = line.checks.every(({ passed }) => passed);
    hasChecks ||=
      line.type === 'checks' ||
      ((event.type === 'run.started' || event.type === 'run.resumed') && Boolean(event.checks));
    // A question's picture has marks of ours on it.
    const path = line.type === 'screen' || line.type === 'action.ended' ? line.screenshot : undefined;
    if (path && path !== latest) {
      const [letter, place] = role === 'record' ? ['F', path] : ['R', `reference/${path}`];
      frames.push({ id: `${letter}${frames.length + 1}`, screenshot: place, read: () => readFrame(folder, path) });
      latest = path;
    }
    const entry = entryOf(line, summaries);
    if (entry) entries.push({ ...entry, frameAfter: path && frames.at(-1)?.id });
    if (line.type === 'action.ended') summaries.delete(line.id);
  }
  if (!start?.task.trim()) throw usageError(`The trace in ${folder} names no task, so there is nothing to judge by.`);
  const last = frames.at(-1);
  if (!last) throw usageError(`The run in ${folder} has recorded no screen, so there is nothing to judge.`);
  await last.read().catch((error: unknown) => {
    const why = `its last screen, ${latest}, is missing or damaged. Copy the whole folder, with screens/`;
    throw usageError(`The run in ${folder} cannot be judged: ${why}.`, error);
  });
  if (start.follows) entries.unshift({ earlierRun: 'This run follows up another, which is not in the record.' });
  noteCutOff();
  if (result?.answer) entries.push(answerEntry(result.answer));
  const status = result?.judged ? 'done' : result?.status;
  if (status !== 'done' && result) entries.push({ runEndedAs: status, why: shorten(result.reason, lengths.words) });
  const missesChecks = result?.verified === false || (hasChecks && !hasPassed);
  return { task: start.task, frames, entries, status, missesChecks, isRejected: status !== result?.status };
}

/** A reference shows what success looks like, so a run that did not succeed is none. */
export async function readReference(folder: string): Promise<RunDossier> {
  const reference = await readDossier(folder, 'reference');
  const { status = 'cut off', missesChecks, isRejected } = reference;
  if (status === 'done' && !missesChecks && !isRejected) return reference;
  const why = status === 'done' ? 'did not pass its checks or its judge' : `is not done, but ${shorten(status, 20)}`;
  throw usageError(`The run in ${folder} ${why}, so it does not show success. Give --reference a run that is done.`);
}
