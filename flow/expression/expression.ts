// A JSONata expression in a flow. Only a flow's own text becomes one: values reach it as data.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf, type DeskhandError } from '../../base/errors.ts';
import { scriptPath } from '../../base/package.ts';
import { anySignal, Queue } from '../../base/poll.ts';
import { quote } from '../../base/text.ts';
import type { Value, Variables } from '../variables.ts';
import { badExpression, expressionLimits, variablesOf } from './syntax.ts';
import type { Answer, Question } from './worker-main.ts';

const turns = new Queue();
let thread: Promise<Worker> | undefined;

async function startThread(): Promise<Worker> {
  const resourceLimits = { maxOldGenerationSizeMb: expressionLimits.megabytes };
  const worker = new Worker(scriptPath('flow/expression/worker-main'), { execArgv: [], resourceLimits });
  await once(worker, 'message');
  return worker;
}

async function put(question: Question, signal: AbortSignal): Promise<Answer> {
  const worker = await (thread ??= startThread());
  const { ms, megabytes } = expressionLimits;
  worker.ref();
  try {
    worker.postMessage(question, []);
    const [answer] = await once(worker, 'message', { signal: anySignal([signal, AbortSignal.timeout(ms)]) });
    return answer as Answer;
  } catch (error) {
    thread = undefined;
    await worker.terminate();
    signal.throwIfAborted();
    if (codeOf(error) === 'ABORT_ERR')
      return { fault: `The expression ran for more than ${ms / 1000} s. Simplify it.` };
    if (codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY')
      return { fault: `The expression needs more than ${megabytes} MB. Simplify it.` };
    throw error;
  } finally {
    worker.unref();
  }
}

/** It is no string, so nothing that replaces variables in a step's texts can reach into it. */
export class Expression {
  readonly #source: string;
  #names: Promise<string[]> | undefined;

  constructor(source: string) {
    this.#source = source.normalize('NFC');
  }

  toJSON(): string {
    return this.#source;
  }

  /** The variables that it uses. It rejects if the expression cannot be right. */
  names(): Promise<string[]> {
    return (this.#names ??= variablesOf(this.#source));
  }

  async value(variables: Variables, signal: AbortSignal): Promise<Value> {
    const { value } = await this.#evaluate(variables, signal);
    if (value !== undefined) return value;
    throw this.#fault(
      'The expression gives nothing. If a list in it may be empty, put the list in [ ], as in $sum([parts.Qty]).',
    );
  }

  /** `compared` is its last comparison, with the values of both sides. */
  async verdict(variables: Variables, signal: AbortSignal): Promise<{ holds: boolean; compared?: string }> {
    const { value, compared } = await this.#evaluate(variables, signal);
    if (typeof value === 'boolean') return { holds: value, compared };
    throw this.#fault('The expression gives neither true nor false. Compare the value with something.');
  }

  async #evaluate(all: Variables, signal: AbortSignal): Promise<{ value?: Value; compared?: string }> {
    const names = await this.names();
    const variables = Object.fromEntries([...all].filter(([name]) => names.includes(name)));
    const answer = await turns.add(() => put({ source: this.#source, variables, allNames: [...all.keys()] }, signal));
    if ('fault' in answer) throw this.#fault(answer.fault);
    return {
      value: answer.json === undefined ? undefined : (JSON.parse(answer.json) as Value),
      compared: answer.compared,
    };
  }

  #fault(reason: string): DeskhandError {
    return badExpression(`Cannot work out ${quote(this.#source)}. ${reason}`);
  }
}
