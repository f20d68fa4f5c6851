// `run --judge`: the verdict on a run that is done, before its record is closed.
import { messageOf } from '../../base/errors.ts';
import type { RunResult } from '../../trace/events.ts';
import { objectionOf } from '../../trace/judgement.ts';
import { answerEntry, readDossier, readReference } from './dossier.ts';
import { judge, type JudgeOptions } from './judge.ts';

type Ending = Pick<RunResult, 'status' | 'reason' | 'judged'>;

/** A pass leaves the run done. Anything else ends it otherwise, so nothing that goes by `done` can overlook the judge. */
export async function judgeRun(
  answer: string,
  referenceFolder: string | undefined,
  options: JudgeOptions,
): Promise<Ending> {
  try {
    const record = await readDossier(options.out);
    record.entries.push(answerEntry(answer));
    const reference = referenceFolder === undefined ? undefined : await readReference(referenceFolder);
    const judged = await judge({ kind: 'task', record, reference }, options);
    if (judged.verdict === 'pass') return { status: 'done', judged };
    return { status: judged.stopped ?? 'failed', reason: objectionOf(judged), judged };
  } catch (error) {
    return { status: 'error', reason: `The judge could not be asked. ${messageOf(error)}` };
  }
}
