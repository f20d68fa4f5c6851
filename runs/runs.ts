// The runs of one desktop: the one in progress, and those recorded in the runs folder.
import { EventEmitter } from 'node:events';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { readEarlier } from '../agent/earlier.ts';
import { RunEnding } from '../agent/ending.ts';
import type { StoppedRun } from '../agent/resume/stopped.ts';
import type { Run } from '../agent/run.ts';
import type { AgentSettings } from '../agent/settings.ts';
import type { RunRequest } from '../agent/task.ts';
import { DeskhandError } from '../base/errors.ts';
import { factsOf, listFolder, readInput } from '../base/files.ts';
import { anySignal } from '../base/poll.ts';
import type { Checks } from '../flow/expect-file.ts';
import type { Recording } from '../flow/record/recorded-step.ts';
import type { Computer } from '../protocol/computer.ts';
import { passwordsOf } from '../protocol/passwords.ts';
import type { RunResult, TraceEvent } from '../trace/events.ts';
import { TraceReader } from '../trace/reader.ts';
import { newRunId, runsFolder } from '../trace/trace.ts';
import { underTerms } from './follow-up.ts';
import { copyOfGuest, Guest } from './guest.ts';

export const runInfoSchema = z.object({
  id: z.string().describe("The run's id"),
  task: z.string().describe('The task that the model was given'),
  model: z.string().describe("The model's id"),
  startedAt: z.string().describe('When the run started, in ISO 8601'),
  follows: z.string().optional().describe('The run that this one follows up'),
  state: z
    .enum(['running', 'paused', 'ended', 'interrupted'])
    .describe('How the run stands. It is `interrupted` if its process died'),
  result: z.custom<RunResult>().optional().meta({ type: 'object', description: 'The content of result.json' }),
});

export type RunInfo = z.infer<typeof runInfoSchema>;
export type StartRequest = RunRequest & {
  vars?: Record<string, string>;
  checks?: Checks;
};

type Active = { id: string; run: Run | Guest; cancel(reason?: RunEnding): void; ended: Promise<unknown> };

const listedRuns = 200;
const idPattern = /^\w[\w.-]{0,99}$/;

/** A resumed run stays the same one in the history. */
function idOf({ folder, start: { runId } }: StoppedRun): string | undefined {
  const name = basename(resolve(folder));
  return [resolve(runsFolder, name) === resolve(folder) ? name : runId].find((id) => id && idPattern.test(id));
}

export class Runs extends EventEmitter<{ event: [id: string, event: TraceEvent]; changed: [] }> {
  /** How models drive here. A request can only name another model. */
  agent: AgentSettings = {};
  readonly #computer: Computer;
  /** Runs that `--out` put somewhere else. */
  readonly #elsewhere = new Map<string, string>();
  #active: Active | undefined;
  #latest: { id: string; run: Run } | undefined;
  /** Where the journal stood when the last run's checks came into force. A request that it sent must not be sent again. */
  #checksBegan: { id: string; position: number } | undefined;

  constructor(computer: Computer) {
    super();
    this.setMaxListeners(0);
    this.#computer = computer;
  }

  get activeId(): string | undefined {
    return this.#active?.id;
  }

  /** Resolves once the run's first line is written. */
  async start({ checks, vars = {}, ...request }: StartRequest): Promise<{ id: string; ended: Promise<RunResult> }> {
    const { prepareRun, taskWith } = await import('../agent/task.ts');
    const { resumes } = request;
    const id = (resumes && idOf(resumes)) ?? newRunId();
    const out = request.out ?? this.folderOf(id);
    const began = this.#checksBegan;
    const goesOn = checks && began && began.id === request.follows?.id;
    const since = goesOn ? began.position : (await this.#computer.query('guards', {})).position;
    const checking = checks && (await import('../flow/expect-file.ts'));
    const isFollowUp = Boolean(request.follows ?? resumes?.start.follows);
    const resumed = resumes && (await import('../agent/resume/evidence.ts')).evidenceIn(resumes);
    const stop = new AbortController();
    const started = Promise.withResolvers<void>();
    const claim = await this.#computer.claim();
    const run = await prepareRun(this.#computer, {
      ...this.agent,
      ...request,
      model: request.model ?? this.agent.model,
      task: resumes ? request.task : taskWith(request.task, vars),
      runId: id,
      check: checks && checking?.checkerFor(checks, this.#computer, out, { since, isFollowUp, resumed }),
      forFlow: { vars: { ...checks?.vars, ...vars }, checks: checks && { file: checks.flow.file, text: checks.text } },
      out,
      signal: anySignal([stop.signal, request.signal]),
      onEvent: (event) => {
        setImmediate(started.resolve); // Later than a failure to write that line.
        request.onEvent?.(event);
        this.emit('event', id, event);
        if (event.type === 'paused') this.emit('changed');
      },
    }).catch(async (error: unknown) => {
      await claim[Symbol.asyncDispose]();
      throw error;
    });
    this.#dropGuest();
    if (request.out) this.#elsewhere.set(id, out);
    this.#checksBegan = { id, position: since };
    const ended = run.run().finally(async () => {
      this.#active = undefined;
      this.#latest = { id, run };
      await claim[Symbol.asyncDispose]();
      this.emit('changed');
    });
    this.#active = { id, run, cancel: (reason) => stop.abort(reason), ended };
    await Promise.race([ended, started.promise]);
    this.emit('changed');
    return { id, ended };
  }

  /** Takes the next line of the trace of a run that another process has on this desktop. */
  async hearGuest(id: string, event: TraceEvent, screen?: { path: string; png: Buffer }): Promise<void> {
    const begins = event.type === 'run.started' || event.type === 'run.resumed';
    if (begins) await this.#admitGuest(id, event);
    const guest = this.guest(id);
    await guest.record(event, screen);
    if (event.type === 'run.ended') guest.leave();
    this.emit('event', id, event);
    if (begins || event.type === 'paused') this.emit('changed');
  }

  guest(id: string): Guest {
    const { id: activeId, run } = this.#active ?? {};
    if (activeId === id && run instanceof Guest) return run;
    throw new DeskhandError('not_running', 'That run has ended.');
  }

  async #admitGuest(id: string, first: TraceEvent): Promise<void> {
    const folder = this.folderOf(id);
    const copy = await copyOfGuest(folder, first);
    const { position } = await this.#computer.query('guards', {});
    this.#dropGuest();
    if (this.#active) throw new DeskhandError('busy', 'Another run is using this desktop. Wait for it, or cancel it.');
    this.#checksBegan = { id, position };
    const run = new Guest(copy, passwordsOf(this.#computer));
    const ended = run.ended.then(() => {
      if (this.#active?.run === run) this.#active = undefined;
      this.emit('changed');
    });
    this.#active = { id, run, cancel: (reason) => run.cancel(reason?.message), ended };
  }

  /** Whoever comes now has the desktop's claim, so the last guest is gone. */
  #dropGuest(): void {
    if (!(this.#active?.run instanceof Guest)) return;
    this.#active.run.leave();
    this.#active = undefined;
  }

  /** Gives whether the run was still in progress, and so has the message. */
  async steer(id: string, text: string): Promise<boolean> {
    if (this.#active?.id !== id || this.#active.run.isEnding) return false;
    return (await this.#active.run.people.tell(text)) !== false;
  }

  /** Steers a run in progress, or starts a follow-up to one that has ended. Gives the run that has the message. */
  async tell(id: string, text: string): Promise<string> {
    if (await this.steer(id, text)) return id;
    await this.#untilEnded(id);
    const last = await this.#lastOfChain(id);
    const { terms, ...follows } = await readEarlier(last.id, (each) => this.folderOf(each));
    if (this.#latest?.id === last.id) follows.conversation = this.#latest.run.conversation;
    return (await this.start({ ...(await underTerms(terms, this.agent)), task: text, model: last.model, follows })).id;
  }

  /** A run may have been followed up already, and the next follow-up must know what was done then. */
  async #lastOfChain(id: string): Promise<RunInfo> {
    let last = await this.info(id);
    const chain = new Set([id]);
    for (const run of (await this.list()).toReversed()) {
      if (run.follows === undefined || !chain.has(run.follows)) continue;
      chain.add(run.id);
      last = run;
    }
    return last;
  }

  async setPaused(id: string, paused: boolean): Promise<void> {
    if (this.#active?.id !== id || this.#active.run.isEnding)
      throw new DeskhandError('not_running', 'That run has ended.');
    await this.#active.run.people.setPaused(paused);
  }

  /** Resolves once the run has ended and its folder is whole. */
  async cancel(id: string | undefined = this.activeId, reason?: RunEnding): Promise<void> {
    if (this.#active?.id === id) this.#active?.cancel(reason);
    await this.#untilEnded(id);
  }

  /** Ends a run of this process. A guest finds out for itself that the desktop has gone. */
  close(reason = new RunEnding('cancelled', 'The desktop was shut down.')): Promise<void> {
    this.#dropGuest();
    return this.cancel(undefined, reason);
  }

  /** Only a run that ended as `done` can become a flow. */
  async recording(id: string): Promise<Recording> {
    await this.#untilEnded(id);
    const chain: { folder: string; isDone: boolean }[] = [];
    const seen = new Set<string>();
    for (let at: string | undefined = id; at !== undefined && !seen.has(at); ) {
      const { result, follows }: RunInfo = await this.info(at);
      chain.unshift({ folder: this.folderOf(at), isDone: result?.status === 'done' });
      seen.add(at);
      at = follows;
    }
    if (!chain.at(-1)?.isDone)
      throw new DeskhandError('not_recordable', 'Only a run that is done can be saved as a flow.');
    return (await import('../flow/record/from-run.ts')).stepsOfRuns(chain);
  }

  folderOf(id: string): string {
    if (!idPattern.test(id)) throw noSuchRun();
    return this.#elsewhere.get(id) ?? join(runsFolder, id);
  }

  async info(id: string): Promise<RunInfo> {
    const folder = this.folderOf(id);
    const active = this.#active?.id === id ? this.#active : undefined;
    const first = (await factsOf(join(folder, 'trace.jsonl'))) && (await new TraceReader(folder).events().next()).value;
    if (first?.type !== 'run.started') throw noSuchRun();
    const { task, model, at: startedAt, follows } = first as Extract<TraceEvent, { type: 'run.started' }>;
    const known = { id, task, model, startedAt, follows };
    if (active) return { ...known, state: active.run.people.paused ? 'paused' : 'running' };
    const result = await readInput(join(folder, 'result.json'))
      .then((bytes) => JSON.parse(bytes.toString()) as RunResult)
      .catch(() => undefined);
    return { ...known, state: result ? 'ended' : 'interrupted', result };
  }

  /** Newest first. Folders that hold no run are passed over. */
  async list(): Promise<RunInfo[]> {
    const ids = new Set([...(await listFolder(runsFolder).catch(() => [])), ...this.#elsewhere.keys()]);
    const newest = [...ids].sort().slice(-listedRuns);
    const runs = await Promise.all(newest.map((id) => this.info(id).catch(() => [])));
    return runs.flat().sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  }

  async #untilEnded(id: string | undefined): Promise<void> {
    if (this.#active?.id === id) await this.#active?.ended.catch(() => undefined);
  }
}

function noSuchRun(): DeskhandError {
  return new DeskhandError('not_found', 'There is no such run.');
}
